import pandas as pd
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import train_test_split
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

patients = pd.read_csv("data/patients.csv", parse_dates=["admitted"]).set_index("patient_id")
vitals = pd.read_csv("data/vitals.csv")
vitals["elapsed"] = pd.to_timedelta(vitals["hour"], unit="h")
blocks = vitals.set_index("elapsed").groupby("patient_id")["hr"].resample("6h").mean().unstack()
blocks.columns = [f"hr_block{i}" for i in range(blocks.shape[1])]
X = blocks.ffill(axis=1).join(patients["age"])
X_train, X_test, y_train, y_test = train_test_split(X, patients["died"], test_size=0.25, stratify=patients["died"], random_state=0)
clf = make_pipeline(SimpleImputer(strategy="median"), StandardScaler(), LogisticRegression(C=0.5)).fit(X_train, y_train)
print("AUROC", round(roc_auc_score(y_test, clf.predict_proba(X_test)[:, 1]), 4))
