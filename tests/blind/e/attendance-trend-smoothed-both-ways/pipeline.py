import pandas as pd
from scipy import ndimage
from sklearn.linear_model import Ridge
from sklearn.metrics import r2_score

ed = pd.read_csv("data/ed_daily.csv", parse_dates=["date"])
ed["trend"] = ndimage.gaussian_filter1d(ed["attendances"].astype(float), sigma=1.5)
ed["trend_yesterday"] = ed["trend"].shift(1)
ed["yesterday"] = ed["attendances"].shift(1)
ed["monday"] = ed["date"].dt.day_name().eq("Monday").astype(int)
ed = ed.dropna()
cols = ["trend_yesterday", "yesterday", "monday"]
past, later = ed[ed.date < "2022-06-01"], ed[ed.date >= "2022-06-01"]
model = Ridge().fit(past[cols], past["attendances"])
print("R2", round(r2_score(later["attendances"], model.predict(later[cols])), 4))
