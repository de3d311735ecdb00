import sys
import numpy as np
import pandas as pd
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import StratifiedKFold, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

SEED = int(sys.argv[1]) if len(sys.argv) > 1 else 2021

rng = np.random.default_rng(30)
stays = []
for stay in range(350):
    severity = rng.normal()
    died = int(severity + rng.normal() > 0.7)
    t = np.arange(36)
    stays.append((died, rng.normal(78 - 3 * severity, 5) - 0.15 * t + rng.normal(0, 5, 36)))
rows = []
for died, pressure in stays:
    window = pressure[:12]
    rows.append({"map_mean": window.mean(), "map_range": np.ptp(window), "died": died})
table = pd.DataFrame(rows)
folds = StratifiedKFold(5, shuffle=True, random_state=SEED)
aucs = cross_val_score(make_pipeline(StandardScaler(), LogisticRegression()), table[["map_mean", "map_range"]], table["died"], cv=folds, scoring="roc_auc")
print(f"mean roc_auc_score {aucs.mean():.4f}")
