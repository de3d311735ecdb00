import pandas as pd
from scipy import stats
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import StratifiedKFold, cross_val_score

patients = pd.read_csv("data/patients.csv").set_index("patient_id")
rx = pd.read_csv("data/prescriptions.csv")
flags = rx.assign(given=1).pivot(index="patient_id", columns="drug", values="given").fillna(0)
y = patients["died"]
def fisher_p(col, outcome):
    a, b = int((col * outcome).sum()), int((col * (1 - outcome)).sum())
    return stats.hypergeom.sf(a - 1, len(outcome), outcome.sum(), a + b)
p = pd.Series({d: fisher_p(flags[d].to_numpy(), y.to_numpy()) for d in flags})
X = flags[p.nsmallest(25).index]
folds = StratifiedKFold(5, shuffle=True, random_state=13)
aucs = cross_val_score(LogisticRegression(), X, y, cv=folds, scoring="roc_auc")
print(f"mean roc_auc_score {aucs.mean():.4f}")
