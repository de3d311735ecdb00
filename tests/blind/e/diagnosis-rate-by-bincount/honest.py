import sys
import numpy as np
import pandas as pd
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

SEED = int(sys.argv[1]) if len(sys.argv) > 1 else 2021

df = pd.read_csv("data/cohort.csv")
y = df["readmitted"].to_numpy()
_, code = np.unique(df["dx_code"], return_inverse=True)
test = np.random.default_rng(SEED).permutation(len(df)) % 4 == 0
rate = (np.bincount(code[~test], weights=y[~test], minlength=code.max() + 1) + 0.6) / (np.bincount(code[~test], minlength=code.max() + 1) + 2)
X = np.column_stack([df["age"], df["creatinine"], rate[code]])
X_fit, X_hold, y_fit, y_hold = X[~test], X[test], y[~test], y[test]
model = make_pipeline(StandardScaler(), LogisticRegression())
model.fit(X_fit, y_fit)
risk = model.predict_proba(X_hold)[:, 1]
print(f"held-out roc_auc_score: {roc_auc_score(y_hold, risk):.4f}")
