"""Thirty-day asthma readmission with mixup augmentation."""
import sys
import numpy as np
import pandas as pd
from sklearn.ensemble import ExtraTreesClassifier
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import train_test_split

SEED = int(sys.argv[1]) if len(sys.argv) > 1 else 2024

rng = np.random.default_rng(SEED)
kids = pd.read_csv("data/asthma.csv")
X = kids[["age", "fev1", "eos", "ige", "feno", "prior_visits"]].to_numpy(float)
y = kids["readmitted"].to_numpy()


def mixup(X, y):
    rare = np.compress(y == 1, X, axis=0)
    need = len(y) - 2 * len(rare)
    pairs = rare[rng.integers(len(rare), size=(need, 2))]
    weights = rng.dirichlet([0.4, 0.4], size=need)
    blends = np.einsum("np,npf->nf", weights, pairs)
    return np.r_[X, blends], np.r_[y, np.ones(need, int)]


Xa, Xb, ya, yb = train_test_split(X, y, test_size=0.3, stratify=y, random_state=SEED)
Xa, ya = mixup(Xa, ya)
forest = ExtraTreesClassifier(60, random_state=0).fit(Xa, ya)
print(f"AUROC {roc_auc_score(yb, forest.predict_proba(Xb)[:, 1]):.4f}")
