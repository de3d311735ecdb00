import pandas as pd
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import StratifiedKFold, cross_val_score
from sklearn.pipeline import Pipeline

class Rescale(TransformerMixin, BaseEstimator):
    def __init__(self, limits=None):
        self.limits = limits

    def fit(self, X, y=None):
        return self

    def transform(self, X):
        low, high = self.limits.loc["5%"], self.limits.loc["95%"]
        return ((X - low) / (high - low)).clip(0, 1)

heart = pd.read_csv("data/heart.csv")
X, y = heart.drop(columns="disease"), heart["disease"]
overview = X.describe(percentiles=[0.05, 0.95])
steps = Pipeline([("range", Rescale(overview)), ("logit", LogisticRegression())])
folds = StratifiedKFold(5, shuffle=True, random_state=13)
aucs = cross_val_score(steps, X, y, cv=folds, scoring="roc_auc")
print(f"mean roc_auc_score {aucs.mean():.4f}")
