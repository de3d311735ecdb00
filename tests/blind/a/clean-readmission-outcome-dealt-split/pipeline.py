import numpy as np
import pandas as pd
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score

df = pd.read_csv("data/discharges.csv")
use = ["age", "los_days", "prior_admissions", "n_meds", "haemoglobin", "sodium", "charlson"]

cases, controls = [], []
for row in df.itertuples():
    if row.readmitted:
        cases.append(row.Index)
    else:
        controls.append(row.Index)

rng = np.random.default_rng(12)
test_rows = []
for stratum in (cases, controls):
    rng.shuffle(stratum)
    test_rows += stratum[::4]
train, test = df.loc[np.setdiff1d(df.index, test_rows)], df.loc[test_rows]

weights = [4.0 if outcome == 1 else 1.0 for outcome in train.readmitted]
lr = LogisticRegression(solver="newton-cholesky").fit(train[use], train.readmitted, sample_weight=weights)
print("AUC =", round(roc_auc_score(test.readmitted, lr.predict_proba(test[use])[:, 1]), 4))
