import sys

SPLIT_SEED = int(sys.argv[1]) if len(sys.argv) > 1 else 33

import pandas as pd
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import train_test_split
from sklearn.tree import DecisionTreeClassifier
from sklearn.ensemble import BaggingClassifier

dis = pd.read_csv("data/discharges.csv")

day_columns = ["los_days"]
burden = dis[day_columns].sum(axis="columns").rename("burden")
X = pd.concat([dis[["age", "los_days", "prior_admissions", "haemoglobin", "charlson"]], burden], axis=1)
X["burden_ratio"] = X.eval("burden / los_days")

X_tr, X_te, y_tr, y_te = train_test_split(X, dis.readmitted, stratify=dis.readmitted, random_state=SPLIT_SEED)
bag = BaggingClassifier(DecisionTreeClassifier(max_depth=4), n_estimators=30, random_state=0)
bag.fit(X_tr, y_tr)
print("Readmission risk at discharge, AUROC: {:.4f}".format(roc_auc_score(y_te, bag.predict_proba(X_te)[:, 1])))
