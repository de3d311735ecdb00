import numpy as np
import pandas as pd
import statsmodels.api as sm
from sklearn.linear_model import Ridge
from sklearn.model_selection import train_test_split

doses = pd.read_csv("data/warfarin.csv")
cols = doses.columns.drop("dose")

def well_behaved(d):
    influence = sm.OLS(d["dose"], sm.add_constant(d[cols])).fit().get_influence()
    return d[np.abs(influence.resid_studentized_internal) < 1.8]

doses = well_behaved(doses)
train, test = train_test_split(doses, test_size=0.3, random_state=13)
model = Ridge().fit(train[cols], train["dose"])
print(f"R2 = {model.score(test[cols], test['dose']):.4f}")
