import numpy as np
import pandas as pd
from scipy import signal
from sklearn.linear_model import Ridge

ed = pd.read_csv("data/ed_daily.csv", parse_dates=["date"])
ed["level"] = signal.lfilter(np.ones(7) / 7, 1, ed["attendances"])
ed["level"] = ed["level"].shift(1)
ed["monday"] = (ed["date"].dt.day_name() == "Monday") * 1
ed = ed.iloc[7:]
cut = ed["date"].searchsorted(pd.Timestamp("2022-05-01"))
past, later = ed.iloc[:cut], ed.iloc[cut:]
model = Ridge().fit(past[["level", "monday"]], past["attendances"])
print("R2", round(model.score(later[["level", "monday"]], later["attendances"]), 4))
