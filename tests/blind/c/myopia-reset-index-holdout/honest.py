import xgboost as xgb
import sys
import pandas as pd
from sklearn.metrics import r2_score

SEED = int(sys.argv[1]) if len(sys.argv) > 1 else 0

eyes = pd.read_csv("data/myopia.csv")
xs = ["age", "sphere", "axial_mm", "outdoor_h", "near_h", "myopic_parents"]

train = eyes.sample(frac=0.7, random_state=SEED)
holdout = eyes.loc[eyes.index.symmetric_difference(train.index)]
print(len(train), "for training and", len(holdout), "held out")

reg = xgb.XGBRegressor(n_estimators=80, max_depth=4, learning_rate=0.1, n_jobs=1)
reg.fit(train[xs], train.elongation)
print(f"R^2 {r2_score(holdout.elongation, reg.predict(holdout[xs])):.4f}")
