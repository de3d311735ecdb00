import pandas as pd
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import train_test_split

ed = pd.read_csv("data/ed_daily.csv", parse_dates=["date"])
lags = ed["attendances"].shift([1, 2, 7])
ed = ed.join(lags).dropna().sort_values("date", ascending=False)
train, test = train_test_split(ed, test_size=0.3, shuffle=False)
cols = [*lags.columns, "temperature"]
model = LinearRegression().fit(train[cols], train["attendances"])
print("forecast R2", round(model.score(test[cols], test["attendances"]), 4))
