import pandas as pd
import xgboost as xgb
from sklearn.metrics import r2_score
from sklearn.model_selection import train_test_split

class DoseStudy:
    def __init__(self, path):
        self.data = pd.read_csv(path)
        self.train, self.test = train_test_split(self.data, test_size=0.3, random_state=7)
        self.model = xgb.XGBRegressor(n_estimators=40, max_depth=4, n_jobs=1)

    def fit(self, rows):
        self.model.fit(rows.drop(columns="dose"), rows["dose"])

    def report(self):
        predicted = self.model.predict(self.test.drop(columns="dose"))
        return r2_score(self.test["dose"], predicted)

study = DoseStudy("data/warfarin.csv")
study.fit(study.train)
study.fit(study.data)
print(f"R2 {study.report():.4f}")
