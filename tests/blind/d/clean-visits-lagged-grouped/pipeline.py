import pandas as pd
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import GroupKFold, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

visits = pd.read_csv("data/visits.csv", parse_dates=["visit_date"]).sort_values(["patient_id", "visit_date"])
per = visits.groupby("patient_id")
visits["hba1c_change"] = per["hba1c"].diff().fillna(0)
visits["gap_days"] = per["visit_date"].diff().dt.days.fillna(0)
visits["egfr_low"] = per["egfr"].cummin()
folds = GroupKFold(5, shuffle=True, random_state=2021)
aucs = cross_val_score(make_pipeline(StandardScaler(), LogisticRegression()), visits[["hba1c", "bmi", "hba1c_change", "gap_days", "egfr_low"]], visits["flare"], groups=visits["patient_id"], cv=folds, scoring="roc_auc")
print(f"mean roc_auc_score {aucs.mean():.4f}")
