import numpy as np
import pandas as pd
from lightgbm import LGBMClassifier
from sklearn.metrics import roc_auc_score

ops = pd.read_csv("data/colectomy.csv")
covars = ops.loc[:, "age":"albumin"].columns

odds = round((1 - ops.ssi.mean()) / ops.ssi.mean())
weight = ops.ssi.map({0: 1, 1: odds})
ops = ops.loc[ops.index.repeat(weight)].reset_index(drop=True)

gen = np.random.default_rng(5)
ops["fold"] = gen.permuted(np.resize(np.arange(4), len(ops)))

aucs = {}
for k, held in ops.groupby("fold"):
    rest = ops.drop(held.index)
    gbm = LGBMClassifier(n_estimators=60, num_leaves=15, verbose=-1, n_jobs=1)
    gbm.fit(rest[covars], rest.ssi)
    aucs[k] = roc_auc_score(held.ssi, gbm.predict_proba(held[covars])[:, 1])

print(pd.Series(aucs).round(3).to_string())
print(f"mean AUROC {pd.Series(aucs).mean():.4f}")
