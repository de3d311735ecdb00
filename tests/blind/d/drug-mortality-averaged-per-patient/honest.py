import sys
import numpy as np
import pandas as pd
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import train_test_split
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

SEED = int(sys.argv[1]) if len(sys.argv) > 1 else 7

patients = pd.read_csv("data/patients.csv").set_index("patient_id")
rx = pd.read_csv("data/prescriptions.csv")
dev, val = train_test_split(patients.index.to_numpy(), test_size=0.3, random_state=SEED)
rx["died"] = rx["patient_id"].map(patients["died"])
counts = pd.crosstab(rx.loc[rx.patient_id.isin(dev), "drug"], rx.loc[rx.patient_id.isin(dev), "died"])
log_odds = np.log((counts[1] + 0.5) / (counts[0] + 0.5))
rx["weight"] = rx["drug"].map(log_odds).fillna(0)
X = rx.groupby("patient_id").agg(drug_risk=("weight", "mean"), n_drugs=("drug", "size")).join(patients["age"])
model = make_pipeline(StandardScaler(), LogisticRegression()).fit(X.loc[dev], patients.loc[dev, "died"])
print("roc_auc_score %.4f" % roc_auc_score(patients.loc[val, "died"], model.predict_proba(X.loc[val])[:, 1]))
