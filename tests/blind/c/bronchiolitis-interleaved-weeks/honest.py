"""Will next week's infants need a bed? Forecast from triage observations."""
import lightgbm as lgb
import sys
import pandas as pd
from sklearn.metrics import roc_auc_score

SEED = int(sys.argv[1]) if len(sys.argv) > 1 else 11

visits = pd.read_csv("data/bronchiolitis.csv", parse_dates=["arrived"])
visits["day_no"] = (visits.arrived - pd.Timestamp("2019-01-01")).dt.days
inputs = ["day_no", "age_months", "resp_rate", "spo2", "heart_rate"]

audit_week = visits.arrived.ge("2022-01-01").to_numpy(bool)
past, upcoming = visits[~audit_week], visits[audit_week]

gbm = lgb.LGBMClassifier(n_estimators=80, num_leaves=8, verbose=-1, n_jobs=1)
gbm.fit(past[inputs], past.admitted)
print("forecast AUC", round(roc_auc_score(upcoming.admitted, gbm.predict_proba(upcoming[inputs])[:, 1]), 4))
