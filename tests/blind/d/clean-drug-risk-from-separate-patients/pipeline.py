import pandas as pd
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import train_test_split
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

patients = pd.read_csv("data/patients.csv").set_index("patient_id")
rx = pd.read_csv("data/prescriptions.csv").join(patients["died"], on="patient_id")
reference, study = train_test_split(patients, train_size=0.35, random_state=3)
known = rx[rx["patient_id"].isin(reference.index)]
tally = known.groupby("drug")["died"].agg(["sum", "count"])
prior = reference["died"].mean()
rx["risk"] = rx["drug"].map((tally["sum"] + 5 * prior) / (tally["count"] + 5)).fillna(prior)
X = study[["age"]].join(rx.groupby("patient_id")["risk"].agg(["mean", "size"]))
X_fit, X_hold, y_fit, y_hold = train_test_split(X, study["died"], test_size=0.3, stratify=study["died"], random_state=2021)
model = make_pipeline(StandardScaler(), LogisticRegression()).fit(X_fit, y_fit)
print("AUROC", round(roc_auc_score(y_hold, model.predict_proba(X_hold)[:, 1]), 4))
