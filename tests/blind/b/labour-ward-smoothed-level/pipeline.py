import pandas as pd
from scipy.ndimage import gaussian_filter1d
from sklearn.linear_model import LinearRegression
from sklearn.metrics import r2_score

ward = pd.read_csv("data/labour_ward_daily.csv", parse_dates=["date"]).set_index("date")

ward["level"] = gaussian_filter1d(ward["admissions"].to_numpy(float), sigma=2)
ward["level_yesterday"] = ward["level"].shift(1)
ward["count_yesterday"] = ward["admissions"].shift(1)
ward["weekend"] = ward.index.day_of_week >= 5
ward = ward.dropna()

inputs = ["level_yesterday", "count_yesterday", "booked_inductions", "weekend"]
past, coming = ward.loc[:"2023-05-31"], ward.loc["2023-06-01":]
ols = LinearRegression().fit(past[inputs], past["admissions"])
print(f"next-day forecast R2 {r2_score(coming['admissions'], ols.predict(coming[inputs])):.4f}")
