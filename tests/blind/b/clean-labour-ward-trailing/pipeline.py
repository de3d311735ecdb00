import pandas as pd
from sklearn.linear_model import Ridge
from sklearn.metrics import r2_score

ward = pd.read_csv("data/labour_ward_daily.csv", parse_dates=["date"], index_col="date")
count = ward["admissions"]

ward["week"] = count.rolling("7D", closed="left").mean()
ward["recent"] = count.ewm(halflife=2).mean().shift()
ward["to_date"] = count.expanding().median().shift()
ward["booked_before"] = ward["booked_inductions"].shift()
ward = ward.iloc[14:]

edge = ward.index.searchsorted(pd.Timestamp("2023-06-01"))
X, y = ward.drop(columns="admissions"), ward["admissions"]
ridge = Ridge().fit(X.iloc[:edge], y.iloc[:edge])
print(f"next-day R2 {r2_score(y.iloc[edge:], ridge.predict(X.iloc[edge:])):.4f}")
