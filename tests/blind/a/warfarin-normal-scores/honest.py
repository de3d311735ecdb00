import sys

SPLIT_SEED = int(sys.argv[1]) if len(sys.argv) > 1 else 21

import numpy as np
import pandas as pd
from scipy import special, stats
from sklearn.metrics import r2_score
from sklearn.svm import SVR

w = pd.read_csv("data/warfarin.csv")
dose = w["weekly_dose"].to_numpy()
cont = w[["age", "height", "weight", "creatinine"]].to_numpy()
geno = w[["vkorc1", "cyp2c9", "amiodarone"]].to_numpy()

dev, val = np.split(np.random.RandomState(SPLIT_SEED).permutation(len(w)), [330])
quantile = np.column_stack([stats.percentileofscore(c[dev], c, kind="mean") / 100 for c in cont.T]).clip(0.002, 0.998)
Z = np.c_[special.ndtri(quantile), geno]

svr = SVR(C=20, gamma=0.05).fit(Z[dev], dose[dev])
pred = svr.predict(Z[val])
print("MAE, mg/week:", np.abs(pred - dose[val]).mean().round(2))
print("R squared:", round(r2_score(dose[val], pred), 4))
