import pandas as pd
import statsmodels.formula.api as smf
from sklearn.metrics import r2_score

FORMULA = "stay_days ~ age + asa + open_approach + blood_loss_ml + albumin"

adm = pd.read_csv("data/colectomy.csv")
adm["held"] = adm.index.isin(adm.sample(280, random_state=2).index)

pilot = smf.rlm(FORMULA, adm[~adm.held]).fit()
outliers = pilot.weights[pilot.weights < 0.4].index
adm = adm.drop(index=outliers)
print("outliers removed:", len(outliers))

fit = smf.ols(FORMULA, adm[~adm.held]).fit()
rest = adm[adm.held]
print(f"R2 {r2_score(rest.stay_days, fit.predict(rest)):.4f}")
