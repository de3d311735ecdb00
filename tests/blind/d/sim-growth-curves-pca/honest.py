import sys
import numpy as np
import pandas as pd
from sklearn.decomposition import PCA
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import StratifiedKFold, cross_val_score
from sklearn.pipeline import make_pipeline

SEED = int(sys.argv[1]) if len(sys.argv) > 1 else 2021

rng = np.random.default_rng(17)
n = 320
vigour = rng.normal(size=n)
stunted = (rng.normal(size=n) - vigour > 0.6).astype(int)
weights = pd.DataFrame([(i, m, 3.3 + (0.55 + 0.04 * vigour[i]) * m + rng.normal(0, 0.5)) for i in range(n) for m in range(9)], columns=["infant", "month", "kg"])
curves = weights.set_index(["infant", "month"])["kg"].unstack("month")
folds = StratifiedKFold(5, shuffle=True, random_state=SEED)
aucs = cross_val_score(make_pipeline(PCA(n_components=3), LogisticRegression()), curves, stunted, cv=folds, scoring="roc_auc")
print(f"mean roc_auc_score {aucs.mean():.4f}")
