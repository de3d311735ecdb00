import numpy as np
import pandas as pd
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import StratifiedKFold, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

rng = np.random.default_rng(14)
n = 280
decline = rng.normal(2, 1.5, n)
dialysis = (decline + rng.normal(0, 1.5, n) > 3).astype(int)
long = pd.DataFrame({"id": np.repeat(np.arange(n), 6), "year": np.tile(np.arange(6) / 2, n)})
long["egfr"] = rng.normal(55, 9, n)[long.id] - decline[long.id] * long.year + rng.normal(0, 2.5, len(long))

def trend(g):
    slope, intercept = np.polyfit(g["year"], g["egfr"], 1)
    return pd.Series({"slope": slope, "intercept": intercept})

folds = StratifiedKFold(5, shuffle=True, random_state=13)
aucs = cross_val_score(make_pipeline(StandardScaler(), LogisticRegression()), long.groupby("id").apply(trend), dialysis, cv=folds, scoring="roc_auc")
print(f"mean roc_auc_score {aucs.mean():.4f}")
