import numpy as np
import pandas as pd
import statsmodels.formula.api as smf
from sklearn.metrics import roc_auc_score

c = pd.read_csv("data/cardio.csv")
val = c.groupby("mace").sample(frac=0.3, random_state=7)
dev = c[~c.patient_id.isin(val.patient_id)]

fit = smf.logit("mace ~ standardize(age) + center(sbp) + ldl + np.log(crp) + egfr + smoker + diabetes", dev).fit(disp=False)
scored = pd.DataFrame({"y": val.mace, "p": fit.predict(val)})

draws = []
for b in range(60):
    again = scored.groupby("y").sample(frac=1, replace=True, random_state=b)
    draws.append(roc_auc_score(again.y, again.p))
print("interval: %.3f to %.3f" % tuple(np.percentile(draws, [2.5, 97.5])))
print("c-statistic: %.4f" % roc_auc_score(scored.y, scored.p))
