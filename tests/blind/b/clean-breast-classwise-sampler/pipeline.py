import numpy as np
import pandas as pd
from imblearn import FunctionSampler
from imblearn.over_sampling import SMOTE
from imblearn.pipeline import make_pipeline
from sklearn.covariance import EmpiricalCovariance
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedKFold, cross_val_score
from sklearn.preprocessing import StandardScaler


def drop_atypical(X, y):
    keep = np.ones(len(y), bool)
    for label in np.unique(y):
        own = y == label
        distance = EmpiricalCovariance().fit(X[own]).mahalanobis(X[own])
        keep[own] = distance < np.quantile(distance, 0.95)
    return X[keep], y[keep]


bc = pd.read_csv("data/breast_cohort.csv")
X = bc[["age", "tumour_mm", "nodes", "grade", "er_positive", "ki67", "ca153"]].to_numpy(float)
y = bc["recurrence"].to_numpy()

steps = make_pipeline(StandardScaler(), FunctionSampler(func=drop_atypical), SMOTE(random_state=0), LogisticRegression())
auc = cross_val_score(steps, X, y, scoring="roc_auc", cv=StratifiedKFold(5, shuffle=True, random_state=44))
print(f"AUC = {auc.mean():.4f}")
