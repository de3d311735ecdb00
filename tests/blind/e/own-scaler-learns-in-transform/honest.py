import sys
import numpy as np
from scipy import stats
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import train_test_split
from sklearn.pipeline import make_pipeline

SEED = int(sys.argv[1]) if len(sys.argv) > 1 else 0

class RobustZ(TransformerMixin, BaseEstimator):
    def fit(self, X, y=None):
        self.centre_ = np.median(X, axis=0)
        self.spread_ = stats.median_abs_deviation(X, axis=0)
        return self

    def transform(self, X):
        return (X - self.centre_) / self.spread_

table = np.loadtxt("data/heart.csv", delimiter=",", skiprows=1)
X, y = table[:, :-1], table[:, -1].astype(int)
x_dev, x_val, y_dev, y_val = train_test_split(X, y, test_size=0.33, stratify=y, random_state=SEED)
pipe = make_pipeline(RobustZ(), LogisticRegression()).fit(x_dev, y_dev)
p = pipe.predict_proba(x_val)[:, 1]
print("roc_auc_score", round(roc_auc_score(y_val, p), 4))
