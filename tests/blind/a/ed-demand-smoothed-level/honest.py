import pandas as pd
from sklearn.linear_model import Ridge
from sklearn.metrics import r2_score

ed = pd.read_csv("data/ed_daily.csv", parse_dates=["date"])

ed["level"] = ed["attendances"].ewm(halflife=2).mean()
ed["level_yesterday"] = ed["level"].shift()
ed["yesterday"] = ed["attendances"].shift()
ed["temp_yesterday"] = ed["temperature"].shift()
ed = ed.dropna().set_index("date")

X = ed[["level_yesterday", "yesterday", "temp_yesterday"]].join(
    pd.get_dummies(ed.index.to_series().dt.day_name(), dtype=int)
)
y = ed["attendances"]

ridge = Ridge().fit(X.truncate(after="2023-06-30"), y.truncate(after="2023-06-30"))
forecast = ridge.predict(X.truncate(before="2023-07-01"))
print(f"next-day forecast R-squared: {r2_score(y.truncate(before='2023-07-01'), forecast):.4f}")
