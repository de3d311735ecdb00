import numpy as np
import pandas as pd
from scipy.stats import mstats, ttest_ind
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.model_selection import StratifiedKFold, cross_val_score
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import Pipeline


class Winsor(TransformerMixin, BaseEstimator):
    def fit(self, X, y=None):
        self.limits_ = np.asarray(mstats.mquantiles(X, [0.02, 0.98], axis=0))
        return self

    def transform(self, X):
        return np.clip(X, *self.limits_)


class TopWelch(TransformerMixin, BaseEstimator):
    def __init__(self, k=15):
        self.k = k

    def fit(self, X, y):
        p = ttest_ind(X[y == 1], X[y == 0], equal_var=False).pvalue
        self.keep_ = np.argpartition(p, self.k)[: self.k]
        return self

    def transform(self, X):
        return X[:, self.keep_]


table = pd.read_csv("data/glioma_expression.csv")
X, y = table.filter(regex="^g[0-9]+$").to_numpy(), table["responder"].to_numpy()
pipe = Pipeline([("winsor", Winsor()), ("genes", TopWelch()), ("nb", GaussianNB())])
auc = cross_val_score(pipe, X, y, scoring="roc_auc", cv=StratifiedKFold(5, shuffle=True, random_state=17))
print(f"AUC {auc.mean():.4f}")
