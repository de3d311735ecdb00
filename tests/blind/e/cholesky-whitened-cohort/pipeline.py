import numpy as np
from scipy import linalg
from sklearn.metrics import roc_auc_score
from sklearn.neighbors import KNeighborsClassifier

table = np.loadtxt("data/heart.csv", delimiter=",", skiprows=1)
X, y = table[:, :-1], table[:, -1].astype(int)
train, test = np.split(np.random.default_rng(7).permutation(len(y)), [490])
root = linalg.cholesky(np.cov(X, rowvar=False), lower=True)
W = linalg.solve_triangular(root, X.T, lower=True).T
X_train, X_test, y_train, y_test = W.take(train, 0), W.take(test, 0), y.take(train), y.take(test)
clf = KNeighborsClassifier(25)
clf.fit(X_train, y_train)
risk = clf.predict_proba(X_test)[:, 1]
print(f"held-out roc_auc_score: {roc_auc_score(y_test, risk):.4f}")
