import sys

SPLIT_SEED = int(sys.argv[1]) if len(sys.argv) > 1 else 27

import pandas as pd
from sklearn.metrics import roc_auc_score
from sklearn.mixture import GaussianMixture
from sklearn.model_selection import train_test_split

vit = pd.read_csv("data/icu_vitals.csv")
outcome = pd.read_csv("data/icu_stays.csv", index_col="stay_id")["died"]
profile = vit.drop(columns="hour").groupby("stay_id").mean().reindex(outcome.index)

P_tr, P_te, d_tr, d_te = train_test_split(profile, outcome, test_size=0.4, random_state=SPLIT_SEED)
gmm = GaussianMixture(2, covariance_type="diag", random_state=0).fit(P_tr)

membership = gmm.predict_proba(P_te)[:, 1]
if roc_auc_score(d_tr, gmm.predict_proba(P_tr)[:, 1]) < 0.5:
    membership = 1 - membership

print("phenotype AUC for death:", round(roc_auc_score(d_te, membership), 4))
