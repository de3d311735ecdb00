import sys
import numpy as np
import pandas as pd
import statsmodels.api as sm
from scipy import special, stats
from sklearn.metrics import roc_auc_score

SPLIT_SEED = int(sys.argv[1]) if len(sys.argv) > 1 else 21

cohort = pd.read_csv("data/breast_cohort.csv")
markers = cohort[["age", "tumour_mm", "nodes", "ki67", "ca153"]].to_numpy(float)
flags = cohort[["grade", "er_positive"]].to_numpy(float)
event = cohort["recurrence"].to_numpy()
n = len(event)

order = np.random.RandomState(SPLIT_SEED).permutation(n)
ref = markers[order[:int(0.7 * n)]]
ranks = np.column_stack([stats.percentileofscore(ref[:, j], markers[:, j], kind="mean") for j in range(5)]) / 100 * len(ref) + 0.5
blom = special.ndtri((ranks - 0.375) / (len(ref) + 0.25))
design = np.c_[np.ones(n), blom, flags]

derivation, validation = np.split(order, [int(0.7 * n)])
probit = sm.Probit(event.take(derivation), design.take(derivation, axis=0)).fit(disp=False)
print("pseudo R2", round(probit.prsquared, 3))
c = roc_auc_score(event.take(validation), probit.predict(design.take(validation, axis=0)))
print(f"validation c-statistic {c:.4f}")
