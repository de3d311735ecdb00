import sys
import numpy as np
import pandas as pd
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score, silhouette_samples
from sklearn.model_selection import StratifiedKFold

SPLIT_SEED = int(sys.argv[1]) if len(sys.argv) > 1 else 44

bc = pd.read_csv("data/breast_cohort.csv")
X = np.log1p(bc[["tumour_mm", "nodes", "grade", "er_positive", "ki67", "ca153"]].to_numpy(float))
y = bc["recurrence"].to_numpy()

def tidy(X, y):
    odd = np.nonzero(silhouette_samples(X, y) < -0.1)[0]
    return np.delete(X, odd, axis=0), np.delete(y, odd)

np.bincount(y)

aucs = []
for i, j in StratifiedKFold(5, shuffle=True, random_state=SPLIT_SEED).split(X, y):
    lr = LogisticRegression().fit(*tidy(X[i], y[i]))
    aucs.append(roc_auc_score(y[j], lr.decision_function(X[j])))
print(f"AUC {np.mean(aucs):.4f}")
