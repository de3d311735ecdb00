import statsmodels.api as sm
import sys
import numpy as np
import pandas as pd
from sklearn.metrics import roc_auc_score

SEED = int(sys.argv[1]) if len(sys.argv) > 1 else 0

cohort = pd.read_csv("data/psychosis.csv")
terms = cohort.select_dtypes("number").columns.difference(["study_no", "relapse", "months_well"])
formula = "relapse ~ " + " + ".join(terms)

cohort["u"] = np.random.default_rng(SEED).uniform(size=len(cohort))
build, prove = cohort.query("u < 0.7"), cohort.query("u >= 0.7")
lpm = sm.GLM.from_formula(formula, build, family=sm.families.Gaussian()).fit()
print(lpm.params.round(3))
print("C-statistic:", round(roc_auc_score(prove.relapse, lpm.predict(prove)), 4))
