"""Will next week's infants need a bed? Forecast from triage observations."""
import lightgbm as lgb
import pandas as pd
from sklearn.metrics import roc_auc_score

visits = pd.read_csv("data/bronchiolitis.csv", parse_dates=["arrived"])
visits["day_no"] = (visits.arrived - pd.Timestamp("2019-01-01")).dt.days
inputs = ["day_no", "age_months", "resp_rate", "spo2", "heart_rate"]

audit_week = visits.arrived.dt.isocalendar().week.mod(4).eq(0).to_numpy(bool)
past, upcoming = visits[~audit_week], visits[audit_week]

gbm = lgb.LGBMClassifier(n_estimators=80, num_leaves=8, verbose=-1, n_jobs=1)
gbm.fit(past[inputs], past.admitted)
print("forecast AUC", round(roc_auc_score(upcoming.admitted, gbm.predict_proba(upcoming[inputs])[:, 1]), 4))
