import sys
import numpy as np
import pandas as pd
from numpy.polynomial import Polynomial
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedKFold, cross_val_score
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import StandardScaler

SPLIT_SEED = int(sys.argv[1]) if len(sys.argv) > 1 else 1


class Fence(TransformerMixin, BaseEstimator):
    def __init__(self, low=None, high=None):
        self.low = low
        self.high = high

    def fit(self, X, y=None):
        self.low, self.high = np.percentile(X, [5, 95], axis=0)
        self.n_features_in_ = X.shape[1]
        return self

    def transform(self, X):
        return np.minimum(np.maximum(X, self.low), self.high)


visits = pd.read_csv("data/parkinson_visits.csv")
X, y = [], []
for _, course in visits.groupby("patient_id"):
    lines = [Polynomial.fit(course.month, course[m], 1).convert().coef for m in ("updrs", "gait_speed")]
    X.append(np.concatenate(lines))
    y.append(course.freezing_5y.iat[0])
X, y = np.array(X), np.array(y)

pipe = Pipeline([
    ("fence", Fence()),
    ("scale", StandardScaler()),
    ("logit", LogisticRegression()),
])
scores = cross_val_score(pipe, X, y, scoring="roc_auc", cv=StratifiedKFold(5, shuffle=True, random_state=SPLIT_SEED))
print(f"cross-validated AUC {scores.mean():.4f}")
