import numpy as np
import pandas as pd
from sklearn.linear_model import PoissonRegressor
from sklearn.metrics import r2_score
from sklearn.model_selection import TimeSeriesSplit

days = pd.read_csv("data/labour_ward_daily.csv", parse_dates=["date"])
lags = days[["admissions"]].shift([1, 2, 3, 7], suffix="_lag")
days = pd.concat([days, lags], axis=1).dropna()

print(days[["date", "admissions"]].head(3))

X = days[["booked_inductions", *lags.columns]].to_numpy() / 10
y = days["admissions"].to_numpy()
seen, forecast = [], []
for fit, ahead in TimeSeriesSplit(n_splits=4).split(X):
    glm = PoissonRegressor(alpha=0.01, max_iter=300).fit(X[fit], y[fit])
    seen.append(y[ahead])
    forecast.append(glm.predict(X[ahead]))
print("rolling-origin R2", round(r2_score(np.hstack(seen), np.hstack(forecast)), 4))
