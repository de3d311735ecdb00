import numpy as np
import pandas as pd
from scipy.spatial.distance import cdist
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import train_test_split

SIGNS = ["heart_rate", "mean_bp", "resp_rate"]
vitals = pd.read_csv("data/icu_vitals.csv").sort_values(["stay_id", "hour"])
stays = pd.read_csv("data/icu_stays.csv").sort_values("stay_id")

vitals[SIGNS] = vitals.groupby("stay_id")[SIGNS].ffill()
curves = vitals[SIGNS].to_numpy().reshape(len(stays), -1)
died = stays["died"].to_numpy()

templates = np.stack([np.average(curves, axis=0, weights=(died == k)) for k in (0, 1)])
F = np.column_stack([cdist(curves, templates), stays["age"], stays["ventilated"]])

tr, te = train_test_split(np.arange(len(stays)), test_size=0.35, stratify=died, random_state=7)
m = LogisticRegression(max_iter=500).fit(F[tr], died[tr])
print("AUROC: %.4f" % roc_auc_score(died[te], m.predict_proba(F[te])[:, 1]))
