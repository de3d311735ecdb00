import heapq
from scipy.stats import brunnermunzel
import numpy as np
import pandas as pd
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import StratifiedKFold
from sklearn.naive_bayes import GaussianNB

frame = pd.read_csv("data/tear_proteins.csv", index_col=0)
y = frame.pop("dry_eye").to_numpy()
X = frame.to_numpy()


def panel(X, y, size=12):
    effect = np.abs(brunnermunzel(X[y == 1], X[y == 0], axis=0).statistic)
    return heapq.nlargest(size, range(X.shape[1]), key=effect.__getitem__)


keep = panel(X, y)
areas = []
for a, b in StratifiedKFold(5, shuffle=True, random_state=42).split(X, y):
    nb = GaussianNB().fit(X[np.ix_(a, keep)], y[a])
    areas.append(roc_auc_score(y[b], nb.predict_proba(X[np.ix_(b, keep)])[:, 1]))
print(f"cross-validated AUC {np.mean(areas):.4f}")
