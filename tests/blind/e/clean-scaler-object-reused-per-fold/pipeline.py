import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.preprocessing import StandardScaler

table = np.loadtxt("data/heart.csv", delimiter=",", skiprows=1)
X, y = table[:, :-1], table[:, -1].astype(int)
order = np.argsort(np.random.default_rng(0).random(len(y)))
scaler, model, aucs = StandardScaler(), LogisticRegression(), []
for k in range(5):
    rolled = np.roll(order, 140 * k)
    test, train = rolled[:140], rolled[140:]
    Z = scaler.fit(X[train]).transform(X)
    model.fit(Z[train], y[train])
    print("training accuracy", model.score(Z[train], y[train]))
    aucs.append(roc_auc_score(y[test], model.decision_function(Z[test])))
print("roc_auc_score", round(sum(aucs) / 5, 4))
