import sys
import numpy as np
from scipy import special
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import train_test_split
from sklearn.preprocessing import StandardScaler

SEED = int(sys.argv[1]) if len(sys.argv) > 1 else 13

rng = np.random.default_rng(21)
n = 500
frailty = rng.normal(size=n)
y = rng.binomial(1, special.expit(frailty - 0.7))
cube = np.array([80, 120, 18]) + np.array([9, 14, 3]) * (0.4 * frailty[:, None, None] + rng.normal(size=(n, 1, 3)) * 0.6 + rng.normal(size=(n, 12, 3)))
train, test = train_test_split(np.arange(n), test_size=0.3, random_state=SEED)
scaler = StandardScaler().fit(cube[train].reshape(-1, 3))
cube = scaler.transform(cube.reshape(-1, 3)).reshape(cube.shape)
X = np.concatenate([cube.mean(axis=1), cube[:, -1]], axis=1)
Xtr, Xte, ytr, yte = X[train], X[test], y[train], y[test]
model = LogisticRegression()
model.fit(Xtr, ytr)
risk = model.predict_proba(Xte)[:, 1]
print(f"held-out roc_auc_score: {roc_auc_score(yte, risk):.4f}")
