import numpy as np
from sklearn.ensemble import GradientBoostingClassifier
from sklearn.metrics import log_loss, roc_auc_score

table = np.loadtxt("data/heart.csv", delimiter=",", skiprows=1)
X, y = table[:, :-1], table[:, -1].astype(int)
train, test, final = np.split(np.random.default_rng(13).permutation(len(y)), [380, 520])
gbm = GradientBoostingClassifier(n_estimators=5, max_depth=2, warm_start=True, random_state=0)
previous = np.inf
for size in range(10, 200, 10):
    gbm.set_params(n_estimators=size).fit(X[train], y[train])
    loss = log_loss(y[test], gbm.predict_proba(X[test]))
    if loss > previous:
        break
    previous = loss
print("final roc_auc_score", round(roc_auc_score(y[final], gbm.decision_function(X[final])), 4))
