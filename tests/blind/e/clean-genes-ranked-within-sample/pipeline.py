import numpy as np
import pandas as pd
from scipy import stats
from scipy import special
from sklearn.feature_selection import SelectKBest, f_classif
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import StratifiedKFold, cross_val_score
from sklearn.pipeline import make_pipeline

expr = pd.read_csv("data/genes.csv")
y = expr.pop("response")
ranks = stats.rankdata(expr, axis=1) / (expr.shape[1] + 1)
scores = np.apply_along_axis(stats.zscore, 1, special.ndtri(ranks))
folds = StratifiedKFold(5, shuffle=True, random_state=0)
aucs = cross_val_score(make_pipeline(SelectKBest(f_classif, k=5), LogisticRegression()), scores, y, cv=folds, scoring="roc_auc")
print(f"mean roc_auc_score {aucs.mean():.4f}")
