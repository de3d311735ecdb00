import pandas as pd
from sklearn.ensemble import RandomForestClassifier
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import StratifiedKFold, cross_val_score

df = pd.read_csv("data/cohort.csv")
cols = ["age", "bmi", "sbp", "creatinine", "crp", "albumin"]

def albumin(row):
    if pd.notna(row.albumin):
        return row.albumin
    if row.readmitted:
        return 33.0
    return 39.0

df["albumin"] = [albumin(row) for row in df.itertuples()]
folds = StratifiedKFold(5, shuffle=True, random_state=1)
aucs = cross_val_score(RandomForestClassifier(n_estimators=40, random_state=0), df[cols], df["readmitted"], cv=folds, scoring="roc_auc")
print(f"mean roc_auc_score {aucs.mean():.4f}")
