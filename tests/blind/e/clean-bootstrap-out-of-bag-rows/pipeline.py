import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

table = np.loadtxt("data/heart.csv", delimiter=",", skiprows=1)
X, y = table[:, :-1], table[:, -1].astype(int)
rng = np.random.default_rng(2021)
aucs = []
for _ in range(10):
    counts = rng.multinomial(len(y), np.full(len(y), 1 / len(y)))
    model = make_pipeline(StandardScaler(), LogisticRegression()).fit(np.repeat(X, counts, axis=0), np.repeat(y, counts))
    left = np.flatnonzero(counts == 0)
    aucs.append(roc_auc_score(y[left], model.decision_function(X[left])))
print("out-of-bag roc_auc_score", round(np.mean(aucs), 4))
