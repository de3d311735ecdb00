import sys

SPLIT_SEED = int(sys.argv[1]) if len(sys.argv) > 1 else 23

from dataclasses import dataclass

import pandas as pd
from sklearn.ensemble import GradientBoostingClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import train_test_split


@dataclass
class Study:
    X: pd.DataFrame
    y: pd.Series

    def __post_init__(self):
        self.X_tr, self.X_te, self.y_tr, self.y_te = train_test_split(self.X, self.y, random_state=SPLIT_SEED)

    def baseline(self):
        return LogisticRegression(solver="newton-cholesky").fit(self.X_tr, self.y_tr)

    def boosted(self):
        gb = GradientBoostingClassifier(n_estimators=70, random_state=0)
        return gb.fit(self.X_tr, self.y_tr)

    def auc(self, model):
        prob = model.predict_proba(self.X_te)[:, 1]
        return roc_auc_score(self.y_te, prob)


table = pd.read_csv("data/cardio.csv").select_dtypes("number")
study = Study(table.drop(columns="mace"), table["mace"])
print(f"logistic  {study.auc(study.baseline()):.4f}")
print(f"boosting  {study.auc(study.boosted()):.4f}")
