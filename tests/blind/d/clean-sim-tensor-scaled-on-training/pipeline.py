import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score

rng = np.random.default_rng(6)
y = rng.binomial(1, 0.35, 400)
cube = rng.normal(size=(400, 10, 4)) + rng.normal(size=(400, 1, 4))
cube[y == 1] += np.linspace(0, 0.9, 10)[:, None]
cube = cube * [10, 15, 3, 0.5] + [85, 120, 18, 37]
order = np.random.default_rng(0).permutation(len(y))
train, test = order[:280], order[280:]
cube = (cube - cube[train].mean(axis=(0, 1))) / cube[train].std(axis=(0, 1))
flat = cube.reshape(len(cube), -1)
train_x, test_x, train_y, test_y = flat[train], flat[test], y[train], y[test]
model = LogisticRegression(C=0.05).fit(train_x, train_y)
print("AUROC", round(roc_auc_score(test_y, model.predict_proba(test_x)[:, 1]), 4))
