import numpy as np
import pandas as pd
from sklearn.ensemble import ExtraTreesClassifier
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import train_test_split

COLS = ["age", "los_days", "prior_admissions", "n_meds", "haemoglobin", "sodium", "charlson"]

tab = pd.read_csv("data/discharges.csv")
X = tab[COLS].to_numpy(float)
y = tab["readmitted"].to_numpy()

neg, pos = np.flatnonzero(y == 0), np.flatnonzero(y == 1)
rows = np.r_[neg, np.resize(pos, neg.size)]
X, y = X.take(rows, axis=0), y.take(rows)
print("class counts", np.bincount(y))

Xa, Xb, ya, yb = train_test_split(X, y, test_size=0.3, stratify=y, random_state=11)
forest = ExtraTreesClassifier(60, min_samples_leaf=2, random_state=0).fit(Xa, ya)
print("AUROC %.4f" % roc_auc_score(yb, forest.predict_proba(Xb)[:, 1]))
