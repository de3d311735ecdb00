import sys
import numpy as np
import pandas as pd
from sklearn.metrics import roc_auc_score
from xgboost import XGBClassifier

SPLIT_SEED = int(sys.argv[1]) if len(sys.argv) > 1 else 100

reg = pd.read_csv("data/thrombectomy_registry.csv").drop(columns="entry_no").drop_duplicates()
y = reg.pop("independent_90d").to_numpy()
X = reg.to_numpy(float)

rng = np.random.Generator(np.random.Philox(SPLIT_SEED))
results = []
for draw in rng.integers(len(y), size=(6, len(y))):
    xgb = XGBClassifier(n_estimators=40, max_depth=4, learning_rate=0.15, n_jobs=1)
    xgb.fit(X[draw], y[draw])
    out = np.setdiff1d(np.arange(len(y)), draw)
    results.append(roc_auc_score(y[out], xgb.predict_proba(X[out])[:, 1]))

print(f"bootstrap-validated AUC {np.mean(results):.4f}")
