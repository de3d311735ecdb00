import numpy as np
import pandas as pd
from scipy import special
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

rng = np.random.default_rng(19)
frames = []
for stay in range(200):
    state = rng.normal() + np.cumsum(rng.normal(0, 0.3, 7))
    frames.append(pd.DataFrame({"stay": stay, "hour": range(7), "map": 75 - 5 * state + rng.normal(0, 5, 7), "pressor_next_hour": rng.binomial(1, special.expit(state - 1))}))
icu = pd.concat(frames, ignore_index=True)
icu["map_3h"] = icu.groupby("stay")["map"].transform(lambda s: s.rolling(3, min_periods=1).mean())
icu["map_low"] = icu.groupby("stay")["map"].cummin()
held = icu["stay"].isin(np.random.default_rng(1).choice(icu["stay"].unique(), 60, replace=False))
cols = ["map", "map_3h", "map_low"]
X_train, X_test, y_train, y_test = icu.loc[~held, cols], icu.loc[held, cols], icu.loc[~held, "pressor_next_hour"], icu.loc[held, "pressor_next_hour"]
clf = make_pipeline(StandardScaler(), LogisticRegression()).fit(X_train, y_train)
print("AUROC", round(roc_auc_score(y_test, clf.predict_proba(X_test)[:, 1]), 4))
