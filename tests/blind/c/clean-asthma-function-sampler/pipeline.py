from imblearn import FunctionSampler
from imblearn.pipeline import Pipeline as SamplingPipeline
from imblearn.under_sampling import TomekLinks
import numpy as np
import pandas as pd
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedKFold, cross_val_score
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import StandardScaler


def typical_of_class(X, y):
    keep = np.ones(len(y), bool)
    for label in np.unique(y):
        members = np.nonzero(y == label)[0]
        distance = np.linalg.norm(X[members] - np.median(X[members], axis=0), axis=1)
        keep[members[distance > np.percentile(distance, 95)]] = False
    return X[keep], y[keep]


kids = pd.read_csv("data/asthma.csv")
X = kids[["age", "fev1", "eos", "feno", "prior_visits", "smoke_home"]].to_numpy()
y = kids["readmitted"].to_numpy()
steps = [("z", StandardScaler()), ("trim", FunctionSampler(func=typical_of_class)), ("links", TomekLinks()), ("lr", LogisticRegression())]
areas = cross_val_score(SamplingPipeline(steps), X, y, scoring="roc_auc", cv=StratifiedKFold(5, shuffle=True, random_state=11))
print("AUC: %.4f" % areas.mean())
