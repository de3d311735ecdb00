import pandas as pd
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import train_test_split
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

merged = pd.read_csv("data/patients.csv").merge(pd.read_csv("data/prescriptions.csv"), on="patient_id").merge(pd.read_csv("data/vitals.csv"), on="patient_id")
table = merged.groupby(["patient_id", "died"], as_index=False).agg(age=("age", "first"), drugs=("drug", "nunique"), hr=("hr", "mean"), sbp=("sbp", "mean"))
train_x, test_x, train_y, test_y = train_test_split(table[["age", "drugs", "hr", "sbp"]], table["died"], test_size=0.25, stratify=table["died"], random_state=42)
clf = make_pipeline(StandardScaler(), LogisticRegression()).fit(train_x, train_y)
print("AUROC", round(roc_auc_score(test_y, clf.predict_proba(test_x)[:, 1]), 4))
