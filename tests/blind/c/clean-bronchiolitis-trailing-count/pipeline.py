import numpy as np
import pandas as pd
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.metrics import roc_auc_score

ed = pd.read_csv("data/bronchiolitis.csv", parse_dates=["arrived"]).set_index("arrived").sort_index()
ed["seen_last_month"] = ed["spo2"].rolling("30D", closed="left").count().fillna(0)
ed["tachypnoea"] = ed["resp_rate"] - np.interp(ed["age_months"], [0, 6, 12, 24], [55, 48, 42, 34])
ed["hypoxic"] = np.heaviside(92 - ed["spo2"], 1)

k = ed.index.searchsorted(pd.Timestamp("2022-01-01"))
X = ed[["age_months", "spo2", "tachypnoea", "hypoxic", "seen_last_month"]].to_numpy()
y = ed["admitted"].to_numpy()
hgb = HistGradientBoostingClassifier(max_depth=2, early_stopping=True, n_iter_no_change=8, random_state=123)
hgb.fit(X[:k], y[:k])
print("AUC in the final year:", round(roc_auc_score(y[k:], hgb.predict_proba(X[k:])[:, 1]), 4))
