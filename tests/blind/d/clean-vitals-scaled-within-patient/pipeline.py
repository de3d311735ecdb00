import pandas as pd
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import StratifiedKFold, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

patients = pd.read_csv("data/patients.csv").set_index("patient_id")
vitals = pd.read_csv("data/vitals.csv").sort_values(["patient_id", "hour"])
signs = ["hr", "sbp", "resp"]
vitals[signs] = vitals.groupby("patient_id")[signs].ffill()
z = vitals.groupby("patient_id")[signs].transform(lambda s: (s - s.mean()) / (s.std() + 1))
X = pd.concat([vitals.groupby("patient_id")[signs].median(), z.groupby(vitals["patient_id"]).last().add_suffix("_z")], axis=1)
folds = StratifiedKFold(5, shuffle=True, random_state=1)
aucs = cross_val_score(make_pipeline(SimpleImputer(strategy="median"), StandardScaler(), LogisticRegression(C=0.5)), X, patients["died"], cv=folds, scoring="roc_auc")
print(f"mean roc_auc_score {aucs.mean():.4f}")
