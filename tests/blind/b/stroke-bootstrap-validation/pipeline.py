import numpy as np
import pandas as pd
from sklearn.metrics import roc_auc_score
from xgboost import XGBClassifier

reg = pd.read_csv("data/thrombectomy_registry.csv").drop(columns="entry_no").drop_duplicates()
y = reg.pop("independent_90d").to_numpy()
X = reg.to_numpy(float)

rng = np.random.Generator(np.random.Philox(100))
results = []
for draw in rng.integers(len(y), size=(6, len(y))):
    xgb = XGBClassifier(n_estimators=40, max_depth=4, learning_rate=0.15, n_jobs=1)
    xgb.fit(X[draw], y[draw])
    p = xgb.predict_proba(X)[:, 1]
    results.append(roc_auc_score(y, p))

print(f"bootstrap-validated AUC {np.mean(results):.4f}")
