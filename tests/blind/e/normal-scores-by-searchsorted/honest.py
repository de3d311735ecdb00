import sys
import numpy as np
from scipy import special
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score

SEED = int(sys.argv[1]) if len(sys.argv) > 1 else 1

table = np.loadtxt("data/heart.csv", delimiter=",", skiprows=1)
X, y = table[:, :-1], table[:, -1].astype(int)
test = np.random.default_rng(SEED).random(len(y)) < 0.3
ladder = np.sort(X[~test], axis=0)
ranks = np.column_stack([np.searchsorted(ladder[:, j], X[:, j]) for j in range(X.shape[1])])
Z = special.ndtri((ranks + 0.5) / (len(ladder) + 1))
Xtr, Xte, ytr, yte = Z[~test], Z[test], y[~test], y[test]
model = LogisticRegression().fit(Xtr, ytr)
print("AUROC", round(roc_auc_score(yte, model.predict_proba(Xte)[:, 1]), 4))
