from itertools import islice
import numpy as np
import pandas as pd
from sklearn.ensemble import GradientBoostingClassifier
from sklearn.metrics import roc_auc_score

fep = pd.read_csv("data/psychosis.csv")
X, y = fep.loc[:, "age":"iq"].to_numpy(), fep.relapse.to_numpy()
train, test, final = np.split(np.random.default_rng(123).permutation(len(y)), [260, 350])

gb = GradientBoostingClassifier(n_estimators=80, max_depth=2, random_state=0).fit(X[train], y[train])
brier = [np.square(p[:, 1] - y[test]).mean() for p in gb.staged_predict_proba(X[test])]
stop = int(np.argmin(brier))

risk = next(islice(gb.staged_predict_proba(X[final]), stop, None))[:, 1]
print(f"stopped after {stop + 1} stages")
print(f"AUC {roc_auc_score(y[final], risk):.4f}")
