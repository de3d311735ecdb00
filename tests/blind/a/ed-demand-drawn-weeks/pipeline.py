import numpy as np
import pandas as pd
from sklearn.ensemble import RandomForestRegressor
from sklearn.metrics import r2_score

ed = pd.read_csv("data/ed_daily.csv", parse_dates=["date"])
ed = ed.assign(
    day=(ed.date - ed.date.min()).dt.days,
    weekday=ed.date.dt.day_of_week,
    yesterday=ed.attendances.shift(1),
    week_ago=ed.attendances.shift(7),
).dropna()

week = ed["day"] // 7
test_weeks = np.random.default_rng(6).choice(week.unique(), 26, replace=False)
testing = np.isin(week, test_weeks)
past, future = ed[~testing], ed[testing]

inputs = ["day", "weekday", "yesterday", "week_ago"]
rf = RandomForestRegressor(50, min_samples_leaf=3, random_state=0).fit(past[inputs], past.attendances)
print("forecast R-squared: %.4f" % r2_score(future.attendances, rf.predict(future[inputs])))
