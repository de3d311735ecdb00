import sys

SPLIT_SEED = int(sys.argv[1]) if len(sys.argv) > 1 else 13

import pandas as pd
from sklearn.metrics import r2_score
from xgboost import XGBRegressor

pts = pd.read_csv("data/warfarin.csv").drop(columns="patient_id")

learn = pts.sample(frac=0.75, random_state=SPLIT_SEED)
check = pts.drop(learn.index)
print(len(learn), "to learn from,", len(check), "to check")

y_learn, y_check = learn.pop("weekly_dose"), check.pop("weekly_dose")
reg = XGBRegressor(n_estimators=80, max_depth=4, learning_rate=0.1, n_jobs=1)
reg.fit(learn, y_learn)
estimate = reg.predict(check)
print("R-squared: {:.4f}".format(r2_score(y_check, estimate)))
