import csv
import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import StratifiedKFold, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

unique = set()
for path in ["data/stroke_registry.csv", "data/stroke_audit.csv"]:
    with open(path) as f:
        next(f)
        unique.update(tuple(map(float, row)) for row in csv.reader(f))
table = np.array(sorted(unique))
folds = StratifiedKFold(5, shuffle=True, random_state=1)
aucs = cross_val_score(make_pipeline(StandardScaler(), LogisticRegression()), table[:, :4], table[:, 4], cv=folds, scoring="roc_auc")
print(f"mean roc_auc_score {aucs.mean():.4f}")
