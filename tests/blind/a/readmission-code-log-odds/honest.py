import sys

SPLIT_SEED = int(sys.argv[1]) if len(sys.argv) > 1 else 30

import numpy as np
import pandas as pd
import statsmodels.api as sm
from sklearn.metrics import roc_auc_score

adm = pd.read_csv("data/discharges.csv")
out = adm["readmitted"].to_numpy()
code, levels = pd.factorize(adm["dx_code"])
is_test = np.random.default_rng(SPLIT_SEED).random(len(adm)) < 0.3

counts = np.full((len(levels), 2), 0.5)
np.add.at(counts, (code[~is_test], out[~is_test]), 1)
dx_weight = np.log(counts[:, 1] / counts[:, 0])
adm["dx_weight"] = dx_weight[code]

design = sm.add_constant(adm[["dx_weight", "prior_admissions", "charlson", "haemoglobin", "los_days"]])
glm = sm.GLM(out[~is_test], design[~is_test], family=sm.families.Binomial()).fit()
print(glm.params.round(3).to_string())
print(f"AUROC = {roc_auc_score(out[is_test], glm.predict(design[is_test])):.4f}")
