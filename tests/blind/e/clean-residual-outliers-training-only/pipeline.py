import pandas as pd
import statsmodels.formula.api as smf
from sklearn.metrics import r2_score

doses = pd.read_csv("data/warfarin.csv")
test = doses.iloc[::4]
train = doses.drop(test.index)
formula = "dose ~ age + weight + height + variant_alleles"
cooks = smf.ols(formula, train).fit().get_influence().cooks_distance[0]
model = smf.ols(formula, train[cooks < 4 / len(train)]).fit()
print("R2", round(r2_score(test.dose, model.predict(test)), 4))
