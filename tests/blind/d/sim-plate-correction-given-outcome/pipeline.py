import numpy as np
import pandas as pd
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import StratifiedKFold, cross_val_score

rng = np.random.default_rng(5)
n = 300
case = rng.binomial(1, 0.4, n)
plate = rng.integers(0, 30, n)
long = pd.DataFrame({"subject": np.repeat(np.arange(n), 6), "protein": np.tile(list("ABCDEF"), n)})
long["case"], long["plate"] = case[long.subject], plate[long.subject]
long["level"] = 0.3 * long["case"] + rng.normal(0, 0.6, 30)[long.plate] + rng.normal(size=len(long))

def harmonise(frame, protect):
    cell = frame.groupby(["protein", "plate"] + protect)["level"].transform("mean")
    target = frame.groupby(["protein"] + protect)["level"].transform("mean")
    return frame["level"] - cell + target

long["level"] = harmonise(long, protect=["case"])
X = long.pivot(index="subject", columns="protein", values="level")
folds = StratifiedKFold(5, shuffle=True, random_state=1)
aucs = cross_val_score(LogisticRegression(), X, case, cv=folds, scoring="roc_auc")
print(f"mean roc_auc_score {aucs.mean():.4f}")
