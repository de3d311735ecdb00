import hashlib

import pandas as pd
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.metrics import roc_auc_score

STUDY = 2023
MEASURES = ["updrs", "gait_speed", "taps_per_min"]

v = pd.read_csv("data/parkinson_visits.csv").sort_values(["patient_id", "month"])
change = v[MEASURES] - v.groupby("patient_id")[MEASURES].transform("first")
v = v.join(change.add_suffix("_change")).sample(frac=1, random_state=0)

byte = v["patient_id"].map(lambda pid: hashlib.blake2b(f"{STUDY}:{pid}".encode(), digest_size=1).digest()[0])
test, train = v[byte < 85], v[byte >= 85]

cols = ["month", *MEASURES, *(m + "_change" for m in MEASURES)]
hgb = HistGradientBoostingClassifier(max_depth=2, max_iter=50, early_stopping=False)
hgb.fit(train[cols], train["freezing_5y"])
print("training AUC %.3f" % roc_auc_score(train["freezing_5y"], hgb.decision_function(train[cols])))
print("test AUC %.4f" % roc_auc_score(test["freezing_5y"], hgb.decision_function(test[cols])))
