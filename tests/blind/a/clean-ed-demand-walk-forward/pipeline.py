import numpy as np
import pandas as pd
from scipy.signal import lfilter
from sklearn.linear_model import LinearRegression
from sklearn.metrics import r2_score

ed = pd.read_csv("data/ed_daily.csv", parse_dates=["date"])
n = ed["attendances"]

X = n.shift([1, 2, 7]).assign(
    last_week=lfilter(np.r_[0, np.ones(7) / 7], 1, n),
    last_month=n.rolling(28, closed="left").mean(),
    temp=ed["temperature"].shift(),
)
X = X.join(pd.get_dummies(ed["date"].dt.day_of_week, prefix="dow", drop_first=True)).dropna()
month = ed.loc[X.index, "date"].dt.to_period("M")
n = n.loc[X.index]

seen, forecast = [], []
for m in pd.period_range("2023-05", "2023-12", freq="M"):
    ols = LinearRegression().fit(X[month < m], n[month < m])
    forecast.extend(ols.predict(X[month == m]))
    seen.extend(n[month == m])
print("walk-forward R-squared: %.4f" % r2_score(seen, forecast))
