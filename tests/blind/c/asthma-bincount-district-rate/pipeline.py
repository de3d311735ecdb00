import lightgbm as lgb
import numpy as np
import pandas as pd
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import train_test_split

d = pd.read_csv("data/asthma.csv")
y = d.readmitted.values
code, areas = pd.factorize(d.district)
tr, te = train_test_split(np.arange(len(d)), test_size=0.3, stratify=y, random_state=11)

events = np.bincount(code, weights=y, minlength=len(areas))
children = np.bincount(code, minlength=len(areas))
burden = (events + 0.5) / (children + 2.0)
X = np.c_[d[["age", "fev1", "eos", "prior_visits", "smoke_home"]], burden[code]]

params = dict(objective="binary", num_leaves=5, learning_rate=0.08, verbose=-1, num_threads=1)
booster = lgb.train(params, lgb.Dataset(X[tr], y[tr]), num_boost_round=60)
print(f"AUROC={roc_auc_score(y[te], booster.predict(X[te])):.4f}")
