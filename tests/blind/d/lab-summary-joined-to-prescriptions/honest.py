import sys
import pandas as pd
from sklearn.ensemble import RandomForestClassifier
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import train_test_split

SEED = int(sys.argv[1]) if len(sys.argv) > 1 else 0

patients = pd.read_csv("data/patients.csv")
labs = pd.read_csv("data/labs.csv").groupby(["patient_id", "test"])["value"].mean().unstack().reset_index()
rx = pd.read_csv("data/prescriptions.csv")
table = patients.merge(labs, on="patient_id")
table = table.merge(rx.groupby("patient_id", as_index=False)["dose_mg"].mean(), on="patient_id", how="left")
features = ["age", "creatinine", "lactate", "urea", "wbc", "dose_mg"]
X_fit, X_hold, y_fit, y_hold = train_test_split(table[features], table["died"], test_size=0.33, stratify=table["died"], random_state=SEED)
est = RandomForestClassifier(n_estimators=30, random_state=0).fit(X_fit, y_fit)
print("AUROC", round(roc_auc_score(y_hold, est.predict_proba(X_hold)[:, 1]), 4))
