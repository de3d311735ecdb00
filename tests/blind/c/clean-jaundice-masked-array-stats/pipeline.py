import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score

raw = np.genfromtxt("data/jaundice.csv", delimiter=",", skip_header=1)
X, y = raw[:, 1:-1], raw[:, -1]
is_test = np.zeros(len(y), bool)
is_test[np.random.default_rng(2024).choice(len(y), 220, replace=False)] = True

visible = np.ma.array(X, mask=np.isnan(X) | is_test[:, None])
centre, spread = visible.mean(axis=0).data, visible.std(axis=0).data
Z = np.nan_to_num((X - centre) / spread)

fit = LogisticRegression().fit(Z[~is_test], y[~is_test])
print("AUC", round(roc_auc_score(y[is_test], fit.decision_function(Z[is_test])), 4))
