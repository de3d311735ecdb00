import sys
import numpy as np
import pandas as pd
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import train_test_split
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

SEED = int(sys.argv[1]) if len(sys.argv) > 1 else 2021

patients = pd.read_csv("data/patients.csv").set_index("patient_id")
labs = pd.read_csv("data/labs.csv")
dev, val = train_test_split(patients, test_size=0.3, stratify=patients["died"], random_state=SEED)
parts = []
for test, events in labs.groupby("test"):
    low, high = np.percentile(events.loc[events.patient_id.isin(dev.index), "value"], [5, 95])
    trimmed = events["value"].clip(low, high)
    parts.append(trimmed.groupby(events["patient_id"]).last().rename(test))
wide = pd.concat(parts, axis=1)
train_x, test_x, train_y, test_y = wide.loc[dev.index], wide.loc[val.index], dev["died"], val["died"]
est = make_pipeline(SimpleImputer(strategy="median"), StandardScaler(), LogisticRegression(C=0.5))
est.fit(train_x, train_y)
risk = est.predict_proba(test_x)[:, 1]
print(f"held-out roc_auc_score: {roc_auc_score(test_y, risk):.4f}")
