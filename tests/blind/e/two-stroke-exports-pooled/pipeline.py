import glob
import numpy as np
from sklearn.ensemble import ExtraTreesClassifier
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import StratifiedKFold, cross_val_score

files = sorted(glob.glob("data/stroke_*.csv"))
table = np.vstack([np.genfromtxt(f, delimiter=",", skip_header=1) for f in files])
X, y = np.hsplit(table, [-1])
folds = StratifiedKFold(5, shuffle=True, random_state=0)
aucs = cross_val_score(ExtraTreesClassifier(30, random_state=0), X, y.ravel(), cv=folds, scoring="roc_auc")
print(f"mean roc_auc_score {aucs.mean():.4f}")
