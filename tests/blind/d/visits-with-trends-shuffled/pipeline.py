import pandas as pd
from sklearn.ensemble import RandomForestClassifier
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import StratifiedKFold, cross_val_score

visits = pd.read_csv("data/visits.csv", parse_dates=["visit_date"]).sort_values(["patient_id", "visit_date"])
for col in ["hba1c", "egfr"]:
    visits[col + "_avg"] = visits.groupby("patient_id")[col].rolling(3, min_periods=1).mean().droplevel(0)
X = visits.drop(columns=["patient_id", "visit_date", "flare"])
folds = StratifiedKFold(5, shuffle=True, random_state=42)
aucs = cross_val_score(RandomForestClassifier(n_estimators=40, random_state=0), X, visits["flare"], cv=folds, scoring="roc_auc")
print(f"mean roc_auc_score {aucs.mean():.4f}")
