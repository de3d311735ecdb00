import hashlib
import xgboost as xgb
import pandas as pd
from sklearn.metrics import roc_auc_score

v = pd.read_csv("data/mood_visits.csv").sort_values(["patient_id", "week"])
by = v.groupby("patient_id")
v["phq_history"] = by["phq9"].transform(lambda s: s.shift().ewm(halflife=2).mean())
v["sleep_change"] = by["sleep_h"].diff()

bucket = v.patient_id.map(lambda p: hashlib.sha1(p.encode()).digest()[0] % 10)
train, test = v[bucket >= 3], v[bucket < 3]
cols = ["phq9", "gad7", "sleep_h", "phq_history", "sleep_change"]
clf = xgb.XGBClassifier(n_estimators=40, max_depth=2, learning_rate=0.1, n_jobs=1)
clf.fit(train[cols], train.nonadherent, eval_set=[(test[cols], test.nonadherent)], verbose=False)
print(f"AUC on new patients: {roc_auc_score(test.nonadherent, clf.predict_proba(test[cols])[:, 1]):.4f}")
