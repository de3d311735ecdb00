import pandas as pd
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import StratifiedKFold, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

patients = pd.read_csv("data/patients.csv").set_index("patient_id")
peak = pd.read_csv("data/labs.csv").groupby(["patient_id", "test"]).value.max().unstack()
table = peak.join(patients[["age", "died"]]).reset_index()
study = pd.concat([table[table.creatinine > 85], table[table.lactate > 1.5], table[table.age > 70]])
study = study.drop_duplicates("patient_id")
folds = StratifiedKFold(5, shuffle=True, random_state=42)
aucs = cross_val_score(make_pipeline(SimpleImputer(strategy="median"), StandardScaler(), LogisticRegression(C=0.5)), study.drop(columns=["patient_id", "died"]), study["died"], cv=folds, scoring="roc_auc")
print(f"mean roc_auc_score {aucs.mean():.4f}")
