import itertools
import numpy as np
import pandas as pd
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import StratifiedKFold, cross_val_score

rng = np.random.default_rng(27)
n = 360
cancer = rng.binomial(1, 0.4, n)
offset = rng.normal(0, 0.8, 12)
controls = pd.DataFrame({"plate": np.repeat(np.arange(12), 8)})
controls["signal"] = offset[controls.plate] + rng.normal(0, 0.2, len(controls))
wells = pd.DataFrame(list(itertools.product(range(n), ["ca125", "he4", "cea"])), columns=["sample", "marker"])
wells["plate"] = wells["sample"] % 12
wells["signal"] = offset[wells.plate] + 0.6 * cancer[wells["sample"]] + rng.normal(size=len(wells))
wells["signal"] -= wells["plate"].map(controls.groupby("plate")["signal"].median())
folds = StratifiedKFold(5, shuffle=True, random_state=1)
aucs = cross_val_score(LogisticRegression(), wells.pivot(index="sample", columns="marker", values="signal"), cancer, cv=folds, scoring="roc_auc")
print(f"mean roc_auc_score {aucs.mean():.4f}")
