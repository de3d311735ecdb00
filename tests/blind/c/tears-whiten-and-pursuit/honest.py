from scipy.cluster.vq import whiten
from sklearn.linear_model import orthogonal_mp
import sys
import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score

SEED = int(sys.argv[1]) if len(sys.argv) > 1 else 1

table = np.genfromtxt("data/tear_proteins.csv", delimiter=",", skip_header=1)[:, 1:]
status, levels = table[:, 0], table[:, 1:]
test = np.random.default_rng(SEED).binomial(1, 0.35, len(status)).astype(bool)

levels = (levels - levels[~test].mean(0)) / levels[~test].std(0)
path = orthogonal_mp(levels[~test], status[~test] - 0.5, n_nonzero_coefs=14)
chosen = np.flatnonzero(path)
levels = levels[:, chosen]

logit = LogisticRegression(C=0.5).fit(levels[~test], status[~test])
print("AUC", np.round(roc_auc_score(status[test], logit.decision_function(levels[test])), 4))
