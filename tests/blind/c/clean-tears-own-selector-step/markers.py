import numpy as np
from scipy.stats import ttest_ind
from sklearn.base import BaseEstimator, TransformerMixin


class TopByEffect(TransformerMixin, BaseEstimator):
    def __init__(self, k=5):
        self.k = k

    def fit(self, X, y):
        X, y = np.asarray(X), np.asarray(y)
        t = np.abs(ttest_ind(X[y == 1], X[y == 0], equal_var=False).statistic)
        self.keep_ = np.argpartition(t, -self.k)[-self.k:]
        return self

    def transform(self, X):
        return np.asarray(X)[:, self.keep_]
