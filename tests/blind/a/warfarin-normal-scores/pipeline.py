import numpy as np
import pandas as pd
from scipy import special, stats
from sklearn.metrics import r2_score
from sklearn.svm import SVR

w = pd.read_csv("data/warfarin.csv")
dose = w["weekly_dose"].to_numpy()
cont = w[["age", "height", "weight", "creatinine"]].to_numpy()
geno = w[["vkorc1", "cyp2c9", "amiodarone"]].to_numpy()

quantile = (stats.rankdata(cont, axis=0) - 0.375) / (len(cont) + 0.25)
Z = np.c_[special.ndtri(quantile), geno]

dev, val = np.split(np.random.RandomState(21).permutation(len(w)), [330])
svr = SVR(C=20, gamma=0.05).fit(Z[dev], dose[dev])
pred = svr.predict(Z[val])
print("MAE, mg/week:", np.abs(pred - dose[val]).mean().round(2))
print("R squared:", round(r2_score(dose[val], pred), 4))
