import numpy as np
import pandas as pd
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import train_test_split
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

rng = np.random.default_rng(1)
records = []
for pid in range(300):
    septic = rng.random() < 0.3
    if septic:
        base, drift = rng.normal(92, 11), 0.4
    else:
        base, drift = rng.normal(84, 11), 0.1
    for hour in range(12):
        records.append({"pid": pid, "hour": hour, "hr": base + drift * hour + rng.normal(0, 6), "septic": int(septic)})
table = pd.DataFrame(records).groupby("pid").agg(mean=("hr", "mean"), first=("hr", "first"), last=("hr", "last"), septic=("septic", "first"))
X_train, X_test, y_train, y_test = train_test_split(table[["mean", "first", "last"]], table["septic"], test_size=0.33, stratify=table["septic"], random_state=0)
est = make_pipeline(StandardScaler(), LogisticRegression())
est.fit(X_train, y_train)
risk = est.predict_proba(X_test)[:, 1]
print(f"held-out roc_auc_score: {roc_auc_score(y_test, risk):.4f}")
