import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import train_test_split
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

table = np.loadtxt("data/heart.csv", delimiter=",", skiprows=1)
X, y = table[:, :-1], table[:, -1].astype(int)
Xtr, Xte, ytr, yte = train_test_split(X, y, test_size=0.3, stratify=y, random_state=13)
p = make_pipeline(StandardScaler(), LogisticRegression()).fit(Xtr, ytr).predict_proba(Xte)[:, 1]
rng = np.random.default_rng(0)
sick, well = p[yte == 1], p[yte == 0]
draws = [np.greater.outer(rng.choice(sick, sick.size), rng.choice(well, well.size)).mean() for _ in range(200)]
print("interval", np.percentile(draws, [2.5, 97.5]))
print("roc_auc_score", round(roc_auc_score(yte, p), 4))
