import sys
import pandas as pd
from scipy import stats
from sklearn.feature_selection import SelectKBest
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import StratifiedKFold, cross_val_score
from sklearn.pipeline import make_pipeline

SEED = int(sys.argv[1]) if len(sys.argv) > 1 else 13

patients = pd.read_csv("data/patients.csv").set_index("patient_id")
rx = pd.read_csv("data/prescriptions.csv")
flags = rx.assign(given=1).pivot(index="patient_id", columns="drug", values="given").fillna(0)
y = patients["died"]
def fisher_p(col, outcome):
    a, b = int((col * outcome).sum()), int((col * (1 - outcome)).sum())
    return stats.hypergeom.sf(a - 1, len(outcome), outcome.sum(), a + b)
def screen(X, y):
    a = y @ X
    return -stats.hypergeom.sf(a - 1, len(y), y.sum(), X.sum(0))
folds = StratifiedKFold(5, shuffle=True, random_state=SEED)
aucs = cross_val_score(make_pipeline(SelectKBest(screen, k=25), LogisticRegression()), flags, y, cv=folds, scoring="roc_auc")
print(f"mean roc_auc_score {aucs.mean():.4f}")
