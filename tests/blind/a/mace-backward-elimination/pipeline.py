import pandas as pd
import statsmodels.formula.api as smf
from sklearn.metrics import roc_auc_score

cohort = pd.read_csv("data/cardio.csv")
cohort["male"] = cohort.sex.eq("M").astype(int)
terms = ["age", "male", "smoker", "diabetes", "bmi", "sbp", "ldl", "hdl", "crp", "egfr"]

while len(terms) > 1:
    full = smf.logit("mace ~ " + " + ".join(terms), cohort).fit(disp=0)
    p = full.pvalues.drop("Intercept")
    if p.max() < 0.05:
        break
    terms.remove(p.idxmax())
print("retained:", ", ".join(terms))

derivation = cohort.sample(frac=2 / 3, random_state=17)
validation = cohort.loc[cohort.index.difference(derivation.index)]
final = smf.logit("mace ~ " + " + ".join(terms), derivation).fit(disp=0)
print("c-statistic in validation sample: %.4f" % roc_auc_score(validation.mace, final.predict(validation)))
