import numpy as np
import pandas as pd
from imblearn import FunctionSampler
from imblearn.pipeline import Pipeline
from imblearn.under_sampling import TomekLinks
from sklearn.linear_model import SGDClassifier
from sklearn.model_selection import StratifiedKFold, cross_validate
from sklearn.preprocessing import StandardScaler


def jitter_cases(X, y, copies=2):
    extra = np.tile(X[y == 1], (copies, 1))
    extra = extra + np.random.default_rng(0).normal(0, 0.15, extra.shape)
    return np.concatenate([X, extra]), np.pad(y, (0, len(extra)), constant_values=1)


d = pd.read_csv("data/discharges.csv")
X = d.loc[:, "los_days":"charlson"].to_numpy()
y = d["readmitted"].to_numpy()

steps = [
    ("z", StandardScaler()),
    ("tomek", TomekLinks()),
    ("jitter", FunctionSampler(func=jitter_cases)),
    ("sgd", SGDClassifier(loss="log_loss", alpha=0.02, early_stopping=True, random_state=0)),
]
r = cross_validate(Pipeline(steps), X, y, scoring="roc_auc", cv=StratifiedKFold(5, shuffle=True, random_state=21))
print("AUC", r["test_score"].mean().round(4))
