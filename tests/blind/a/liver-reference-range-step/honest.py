import sys

SPLIT_SEED = int(sys.argv[1]) if len(sys.argv) > 1 else 2

import pandas as pd
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedKFold, cross_val_score
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import StandardScaler


class ReferenceRange(TransformerMixin, BaseEstimator):
    def __init__(self, summary=None):
        self.summary = summary

    def fit(self, X, y=None):
        self.summary_ = X.describe(percentiles=[0.05, 0.5, 0.95])
        return self

    def transform(self, X):
        s = self.summary_
        return X.fillna(s.loc["50%"]).clip(s.loc["5%"], s.loc["95%"], axis=1)


liver = pd.read_csv("data/liver.csv")
X, y = liver.drop(columns=["record_id", "fibrosis"]), liver["fibrosis"]

ranges = ReferenceRange()
model = Pipeline([("ranges", ranges), ("scale", StandardScaler()), ("lr", LogisticRegression())])
aucs = cross_val_score(model, X, y, scoring="roc_auc", cv=StratifiedKFold(5, shuffle=True, random_state=SPLIT_SEED))
print("cross-validated AUC: %.4f" % aucs.mean())
