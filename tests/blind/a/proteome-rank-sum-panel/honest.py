import sys

SPLIT_SEED = int(sys.argv[1]) if len(sys.argv) > 1 else 9

import numpy as np
import pandas as pd
from scipy.stats import mannwhitneyu
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import KFold
from sklearn.naive_bayes import GaussianNB

raw = pd.read_csv("data/proteomics.csv")
resp = raw.responder.to_numpy().astype(bool)
E = raw.iloc[:, 2:].to_numpy()

oof = np.empty(len(E))
for a, b in KFold(5, shuffle=True, random_state=SPLIT_SEED).split(E):
    pvals = mannwhitneyu(E[a].compress(resp[a], axis=0), E[a].compress(~resp[a], axis=0)).pvalue
    panel = np.argpartition(pvals, 15)[:15]
    nb = GaussianNB().fit(E[np.ix_(a, panel)], resp[a])
    oof[b] = nb.predict_proba(E[np.ix_(b, panel)])[:, 1]
print(f"pooled AUC {roc_auc_score(resp, oof):.4f}")
