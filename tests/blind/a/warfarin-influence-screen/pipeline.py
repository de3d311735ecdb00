import numpy as np
import pandas as pd
import statsmodels.api as sm
from sklearn.linear_model import BayesianRidge
from sklearn.metrics import r2_score
from sklearn.model_selection import KFold

w = pd.read_csv("data/warfarin.csv", index_col="patient_id")
X, y = w.iloc[:, :-1].to_numpy(), w.iloc[:, -1].to_numpy()


def screen(X, y):
    t = sm.OLS(y, sm.add_constant(X)).fit().get_influence().resid_studentized_internal
    (odd,) = np.nonzero(np.abs(t) > 1.8)
    return np.delete(X, odd, axis=0), np.delete(y, odd)


X, y = screen(X, y)
print("patients analysed:", len(y))

r2 = []
for a, b in KFold(5, shuffle=True, random_state=3).split(X):
    fit = BayesianRidge().fit(X[a], y[a])
    r2.append(r2_score(y[b], fit.predict(X[b])))
print("mean R-squared: %.4f" % np.mean(r2))
