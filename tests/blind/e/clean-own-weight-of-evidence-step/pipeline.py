import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import StratifiedKFold, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

class Evidence(TransformerMixin, BaseEstimator):
    def fit(self, X, y):
        counts = pd.crosstab(X["hospital"], y) + 1
        share = counts / counts.sum()
        self.table_ = np.log(share[1] / share[0])
        return self

    def transform(self, X):
        return X.assign(hospital=X["hospital"].map(self.table_).fillna(0))

df = pd.read_csv("data/cohort.csv")
cols = ["age", "bmi", "sbp", "creatinine", "crp", "albumin"]
folds = StratifiedKFold(5, shuffle=True, random_state=0)
aucs = cross_val_score(make_pipeline(Evidence(), SimpleImputer(), StandardScaler(), LogisticRegression()), df[cols + ["hospital"]], df["readmitted"], cv=folds, scoring="roc_auc")
print(f"mean roc_auc_score {aucs.mean():.4f}")
