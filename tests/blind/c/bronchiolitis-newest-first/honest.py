"""Temporal validation of an admission model for bronchiolitis."""
import sys
import numpy as np
import pandas as pd
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

SEED = int(sys.argv[1]) if len(sys.argv) > 1 else 7

ed = pd.read_csv("data/bronchiolitis.csv", parse_dates=["arrived"])
ed["days_ago"] = (pd.Timestamp("2023-01-01") - ed["arrived"]).dt.days
ed = ed.iloc[np.lexsort((ed["infant_id"], -ed["days_ago"]))]

boundary = int(0.75 * len(ed))
development, temporal = ed.iloc[:boundary], ed.iloc[boundary:]
vitals = ["age_months", "resp_rate", "spo2", "heart_rate", "temp"]
lr = make_pipeline(StandardScaler(), LogisticRegression()).fit(development[vitals], development.admitted)
print(f"temporal AUROC {roc_auc_score(temporal.admitted, lr.predict_proba(temporal[vitals])[:, 1]):.4f}")
