import numpy as np
import pandas as pd
from scipy import special
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import train_test_split

rng = np.random.default_rng(52)
n = 300
pace = rng.gamma(2, 0.4, n)
dementia = rng.binomial(1, special.expit(2 * pace - 2.3))
visits = pd.DataFrame(index=pd.MultiIndex.from_product([range(n), range(5)], names=["id", "wave"]))
visits["mmse"] = (rng.normal(26, 1.3, (n, 1)) - np.outer(pace, range(5)) + rng.normal(0, 0.8, (n, 5))).ravel()
visits.loc[(rng.random(n * 5) < 0.2) & (visits.index.get_level_values("wave") > 0), "mmse"] = np.nan
wide = visits["mmse"].unstack().interpolate(axis=1)
X = wide.sub(wide[0], axis=0).drop(columns=0).to_numpy()
X_fit, X_hold, y_fit, y_hold = train_test_split(X, dementia, test_size=0.33, stratify=dementia, random_state=0)
est = LogisticRegression()
est.fit(X_fit, y_fit)
risk = est.predict_proba(X_hold)[:, 1]
print(f"held-out roc_auc_score: {roc_auc_score(y_hold, risk):.4f}")
