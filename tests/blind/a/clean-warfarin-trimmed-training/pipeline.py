import numpy as np
import pandas as pd
from scipy.stats import sigmaclip
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import KFold, cross_val_score


class TrimmedOLS(RegressorMixin, BaseEstimator):
    def fit(self, X, y):
        resid = y - LinearRegression().fit(X, y).predict(X)
        _, low, high = sigmaclip(resid, 2.5, 2.5)
        ok = (resid >= low) & (resid <= high)
        self.ols_ = LinearRegression().fit(X[ok], y[ok])
        return self

    def predict(self, X):
        return self.ols_.predict(X)


w = pd.read_csv("data/warfarin.csv")
X, y = w.loc[:, "age":"creatinine"].to_numpy(), w["weekly_dose"].to_numpy()
scores = cross_val_score(TrimmedOLS(), X, y, cv=KFold(5, shuffle=True, random_state=1))
print("R-squared", np.mean(scores).round(4))
