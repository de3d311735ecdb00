import sys
import pandas as pd
from sklearn.ensemble import RandomForestClassifier
from sklearn.impute import SimpleImputer
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import train_test_split
from sklearn.pipeline import make_pipeline

SEED = int(sys.argv[1]) if len(sys.argv) > 1 else 2021

patients = pd.read_csv("data/patients.csv").set_index("patient_id")
labs = pd.read_csv("data/labs.csv")

wide = labs.pivot_table(index="patient_id", columns="test", values="value", aggfunc="max").join(patients[["age", "died"]])
tests = ["creatinine", "lactate", "urea", "wbc"]

x_dev, x_val, y_dev, y_val = train_test_split(wide[tests + ["age"]], wide["died"], test_size=0.33, stratify=wide["died"], random_state=SEED)
est = make_pipeline(SimpleImputer(strategy="median"), RandomForestClassifier(n_estimators=30, random_state=0)).fit(x_dev, y_dev)
print("AUROC", round(roc_auc_score(y_val, est.predict_proba(x_val)[:, 1]), 4))
