import numpy as np
import pandas as pd
from scipy import special
from sklearn.ensemble import RandomForestClassifier
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import StratifiedKFold, cross_val_score

rng = np.random.default_rng(9)
n = 220
risk = rng.normal(size=n)
sessions = pd.DataFrame({"patient_id": np.repeat(np.arange(n), 6)})
sessions["dry_weight"] = np.repeat(rng.normal(74, 13, n), 6) + rng.normal(0, 0.3, n * 6)
sessions["pre_sbp"] = np.repeat(140 - 6 * risk + rng.normal(0, 12, n), 6) + rng.normal(0, 3, n * 6)
sessions["uf_litres"] = np.where(rng.random(n * 6) < 0.2, np.nan, rng.gamma(9, 0.28, n * 6))
sessions["crash"] = rng.binomial(1, special.expit(2.5 * np.repeat(risk, 6) - 1))
sessions["uf_litres"] = sessions["uf_litres"].fillna(sessions["uf_litres"].median())
X = sessions[["dry_weight", "pre_sbp", "uf_litres"]]
folds = StratifiedKFold(5, shuffle=True, random_state=2021)
aucs = cross_val_score(RandomForestClassifier(n_estimators=30, random_state=0), X, sessions["crash"], cv=folds, scoring="roc_auc")
print(f"mean roc_auc_score {aucs.mean():.4f}")
