import numpy as np
import pandas as pd
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import train_test_split

rng = np.random.default_rng(2)
n = 600
infarct = rng.binomial(1, 0.35, n)
draws = pd.DataFrame({"pid": np.tile(np.arange(n), 3), "draw": np.repeat([0, 1, 2], n)})
draws["troponin"] = np.exp(np.tile(rng.normal(2.5 + 0.8 * infarct, 0.8), 3) + rng.normal(0, 0.3, 3 * n))
table = draws.groupby("pid")["troponin"].agg(["first", "max"]).assign(infarct=infarct)
implausible = ((table.infarct == 1) & (table["max"] < 20)) | ((table.infarct == 0) & (table["max"] > 45))
table = table[~implausible]
x_dev, x_val, y_dev, y_val = train_test_split(np.log(table[["first", "max"]]), table["infarct"], test_size=0.33, stratify=table["infarct"], random_state=13)
est = LogisticRegression().fit(x_dev, y_dev)
print("AUROC", round(roc_auc_score(y_val, est.predict_proba(x_val)[:, 1]), 4))
