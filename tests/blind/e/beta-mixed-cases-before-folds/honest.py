import sys
import statistics
import numpy as np
from sklearn.ensemble import RandomForestClassifier
from sklearn.metrics import roc_auc_score

SEED = int(sys.argv[1]) if len(sys.argv) > 1 else 2021

table = np.loadtxt("data/heart.csv", delimiter=",", skiprows=1)
X, y = table[:, :-1], table[:, -1].astype(int)
rng = np.random.default_rng(SEED)

def blend(X, y):
    cases = np.compress(y == 1, X, axis=0)
    a, b = rng.integers(len(cases), size=(2, len(y) - 2 * len(cases)))
    lam = rng.beta(0.4, 0.4, (len(a), 1))
    synthetic = lam * cases[a] + (1 - lam) * cases[b]
    return np.r_[X, synthetic], np.r_[y, np.ones(len(a), int)]

aucs = []
for held in np.array_split(rng.permutation(len(y)), 4):
    X_train, y_train = np.delete(X, held, axis=0), np.delete(y, held)
    X_train, y_train = blend(X_train, y_train)
    aucs.append(roc_auc_score(y[held], RandomForestClassifier(n_estimators=30, random_state=0).fit(X_train, y_train).predict_proba(X[held])[:, 1]))
print(f"roc_auc_score {statistics.fmean(aucs):.4f}")
