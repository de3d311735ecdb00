import itertools
import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

table = np.loadtxt("data/heart.csv", delimiter=",", skiprows=1)
X, y = table[:, :-1], table[:, -1].astype(int)
cases, controls = itertools.cycle(range(5)), itertools.cycle(range(5))
fold = np.empty(len(y), int)
for i in np.random.default_rng(7).permutation(len(y)):
    if y[i] == 1:
        fold[i] = next(cases)
    else:
        fold[i] = next(controls)
pooled = np.zeros(len(y))
for k in range(5):
    pooled[fold == k] = make_pipeline(StandardScaler(), LogisticRegression()).fit(X[fold != k], y[fold != k]).predict_proba(X[fold == k])[:, 1]
print("pooled roc_auc_score", round(roc_auc_score(y, pooled), 4))
