from scipy.stats import median_abs_deviation
import sys
import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.linear_model import Ridge
from sklearn.model_selection import KFold, cross_validate
from sklearn.pipeline import Pipeline

SEED = int(sys.argv[1]) if len(sys.argv) > 1 else 42


class ReferenceScore(TransformerMixin, BaseEstimator):
    """Express each measurement in robust units of a reference population."""

    def __init__(self, reference=None):
        self.reference = reference

    def fit(self, X, y=None):
        base = np.asarray(X if self.reference is None else self.reference)
        self.centre_ = np.median(base, axis=0)
        self.spread_ = median_abs_deviation(base, axis=0, scale="normal")
        return self

    def transform(self, X):
        return (np.asarray(X) - self.centre_) / self.spread_


school = pd.read_csv("data/myopia.csv")
X = school.loc[:, "age":"near_h"]
steps = Pipeline([("ref", ReferenceScore()), ("ridge", Ridge(alpha=20))])
out = cross_validate(steps, X, school["elongation"], cv=KFold(5, shuffle=True, random_state=SEED), scoring="r2")
print("mean R2: {:.4f}".format(out["test_score"].mean()))
