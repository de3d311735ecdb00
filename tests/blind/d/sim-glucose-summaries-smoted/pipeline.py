import numpy as np
import pandas as pd
from sklearn.ensemble import RandomForestClassifier
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import train_test_split
from imblearn.over_sampling import SMOTE

rng = np.random.default_rng(44)
n = 450
hypo = rng.binomial(1, 0.15, n)
cgm = pd.DataFrame({"id": np.arange(n).repeat(20)})
cgm["glucose"] = (rng.normal(8.5, 1.3, n) - 0.7 * hypo).repeat(20) + rng.normal(0, 1.6, len(cgm))
X = cgm.groupby("id")["glucose"].quantile([0.1, 0.5, 0.9]).unstack().to_numpy()
X, hypo = SMOTE(random_state=0).fit_resample(X, hypo)
Xtr, Xte, ytr, yte = train_test_split(X, hypo, test_size=0.33, stratify=hypo, random_state=2021)
est = RandomForestClassifier(n_estimators=40, random_state=0).fit(Xtr, ytr)
print("AUROC", round(roc_auc_score(yte, est.predict_proba(Xte)[:, 1]), 4))
