import pandas as pd
from scipy.stats import bernoulli
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

ops = pd.read_csv("data/colectomy.csv")
ops["audit"] = bernoulli.rvs(0.3, size=len(ops), random_state=77) == 1

known = ops["ssi"].mask(ops["audit"])
per_surgeon = known.groupby(ops["surgeon"])
events = per_surgeon.transform("sum") - known.fillna(0)
volume = per_surgeon.transform("count") - known.notna()
ops["surgeon_rate"] = (events + 10 * known.mean()) / (volume + 10)

cols = ["bmi", "asa", "diabetes", "open_approach", "op_minutes", "albumin", "surgeon_rate"]
(_, learn), (_, audit) = ops.groupby("audit")
clf = make_pipeline(StandardScaler(), LogisticRegression()).fit(learn[cols], learn["ssi"])
print(f"AUROC = {roc_auc_score(audit['ssi'], clf.predict_proba(audit[cols])[:, 1]):.4f}")
