import sys
import numpy as np
import pandas as pd
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

SPLIT_SEED = int(sys.argv[1]) if len(sys.argv) > 1 else 77

t = pd.read_csv("data/colectomy.csv")
y = t["ssi"].to_numpy()
is_test = np.random.default_rng(SPLIT_SEED).binomial(1, 0.3, len(t)).astype(bool)

_, who = np.unique(t["surgeon"].to_numpy(str), return_inverse=True)
volume = np.bincount(who, weights=~is_test)
infections = np.bincount(who, weights=y * ~is_test)
track_record = (infections + 1.0) / (volume + 5.0)

casemix = t[["bmi", "asa", "diabetes", "open_approach", "op_minutes", "albumin"]].to_numpy(float)
X = np.column_stack([casemix, track_record[who]])

clf = make_pipeline(StandardScaler(), LogisticRegression())
clf.fit(np.compress(~is_test, X, axis=0), y[~is_test])
prob = clf.predict_proba(np.compress(is_test, X, axis=0))[:, 1]
print(f"n test = {is_test.sum()}, AUROC = {roc_auc_score(y[is_test], prob):.4f}")
