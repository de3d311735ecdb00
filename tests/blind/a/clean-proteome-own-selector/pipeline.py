import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from scipy.stats import ttest_ind
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.model_selection import GridSearchCV, StratifiedKFold, cross_val_score
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import Pipeline


class TopT(TransformerMixin, BaseEstimator):
    def __init__(self, k=10):
        self.k = k

    def fit(self, X, y):
        t = ttest_ind(X[y == 1], X[y == 0], equal_var=False).statistic
        self.keep_ = np.abs(t).argsort()[::-1][: self.k]
        return self

    def transform(self, X):
        return X[:, self.keep_]


d = pd.read_csv("data/proteomics.csv")
X, y = d.iloc[:, 2:].to_numpy(), d["responder"].to_numpy()

volcano = ttest_ind(X[y == 1], X[y == 0])
plt.scatter(X[y == 1].mean(0) - X[y == 0].mean(0), -np.log10(volcano.pvalue), s=6)
plt.close()

search = GridSearchCV(Pipeline([("top", TopT()), ("nb", GaussianNB())]), {"top__k": [5, 20]}, cv=3, scoring="roc_auc")
outer = cross_val_score(search, X, y, cv=StratifiedKFold(4, shuffle=True, random_state=6), scoring="roc_auc")
print("nested AUC: %.4f" % outer.mean())
