import sys
import pandas as pd
from sklearn.ensemble import RandomForestClassifier
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import train_test_split

SEED = int(sys.argv[1]) if len(sys.argv) > 1 else 7

patients = pd.read_csv("data/patients.csv").set_index("patient_id")
creatinine = pd.read_csv("data/labs.csv", index_col="patient_id").query("test == 'creatinine'")["value"]
obs = pd.read_csv("data/vitals.csv").groupby("patient_id")[["hr", "sbp", "resp"]].mean()
creatinine = creatinine.groupby(level=0).mean()
table = patients[["age", "died"]].join(obs).join(creatinine).reset_index(drop=True)
y = table.pop("died")
X_train, X_test, y_train, y_test = train_test_split(table, y, test_size=0.33, stratify=y, random_state=SEED)
est = RandomForestClassifier(n_estimators=40, random_state=0)
est.fit(X_train, y_train)
risk = est.predict_proba(X_test)[:, 1]
print(f"held-out roc_auc_score: {roc_auc_score(y_test, risk):.4f}")
