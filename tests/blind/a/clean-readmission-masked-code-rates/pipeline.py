import numpy as np
import pandas as pd
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score

df = pd.read_csv("data/discharges.csv").drop(columns="bed_days_next_30d")
df["holdout"] = np.random.default_rng(15).binomial(1, 0.3, len(df)).astype(bool)

known = df["readmitted"].mask(df["holdout"])
per_code = known.groupby(df["dx_code"])
events = per_code.transform("sum") - known.fillna(0)
others = per_code.transform("count") - known.notna()
df["code_rate"] = (events + 10 * known.mean()) / (others + 10)

cols = ["code_rate", "prior_admissions", "charlson", "haemoglobin", "sodium", "los_days"]
train, test = df.query("not holdout"), df.query("holdout")
lr = LogisticRegression(C=10, solver="newton-cholesky").fit(train[cols], train["readmitted"])
print(f"AUROC {roc_auc_score(test['readmitted'], lr.decision_function(test[cols])):.4f}")
