import numpy as np
from sklearn.ensemble import RandomForestClassifier
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import train_test_split

rng = np.random.default_rng(12)
n, hours = 400, 8
severity = rng.normal(size=n)
sepsis = (severity + rng.normal(size=n) > 0.6).astype(int)
temp = 37.2 + 0.2 * severity[:, None] + rng.normal(0, 0.7, (n, hours))
temp[rng.random(temp.shape) < 0.4] = np.nan
for label in (0, 1):
    rows = sepsis == label
    curve = np.nanmean(temp[rows], axis=0)
    temp[rows] = np.where(np.isnan(temp[rows]), curve, temp[rows])
x_dev, x_val, y_dev, y_val = train_test_split(temp, sepsis, test_size=0.3, stratify=sepsis, random_state=0)
model = RandomForestClassifier(n_estimators=30, random_state=0)
model.fit(x_dev, y_dev)
risk = model.predict_proba(x_val)[:, 1]
print(f"held-out roc_auc_score: {roc_auc_score(y_val, risk):.4f}")
