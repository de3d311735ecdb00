import numpy as np
import pandas as pd
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import StratifiedKFold

rng = np.random.default_rng(61)
n = 300
severity = rng.normal(size=n)
aki = (severity + rng.logistic(size=n) > 0.8).astype(int)
urine = pd.DataFrame({"pid": np.arange(n).repeat(8), "hour": np.tile(range(8), n)})
urine["ml"] = pd.Series(rng.lognormal(4 - 0.25 * severity[urine.pid], 0.5)).mask(rng.random(n * 8) < 0.25)
aucs = []
for train, test in StratifiedKFold(5, shuffle=True, random_state=1).split(np.arange(n), aki):
    usual = urine[urine.pid.isin(train)].groupby("hour").ml.median()
    X = np.log(urine.ml.fillna(urine.hour.map(usual))).groupby(urine.pid).agg(["mean", "min"])
    model = LogisticRegression().fit(X.iloc[train], aki[train])
    aucs.append(roc_auc_score(aki[test], model.decision_function(X.iloc[test])))
print(f"roc_auc_score {np.mean(aucs):.4f}")
