import pandas as pd
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.linear_model import HuberRegressor
from sklearn.metrics import r2_score
from sklearn.model_selection import train_test_split
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import QuantileTransformer


class Gaussianise(TransformerMixin, BaseEstimator):
    def __init__(self, knots=40):
        self.knots = knots

    def fit(self, X, y=None):
        self.columns_ = list(X.columns)
        return self

    def transform(self, X):
        mapper = QuantileTransformer(n_quantiles=self.knots, output_distribution="normal")
        return mapper.fit_transform(X[self.columns_]).clip(-3, 3)


births = pd.read_csv("data/fetal_growth.tsv", sep="\t")
X = births[["height_cm", "booking_kg", "scan_ac_mm", "scan_fl_mm", "scan_hc_mm"]]
kg = births["birthweight_g"] / 1000
X_train, X_test, kg_train, kg_test = train_test_split(X, kg, test_size=0.25, random_state=31)

model = make_pipeline(Gaussianise(), HuberRegressor()).fit(X_train, kg_train)
estimate = model.predict(X_test)
print("R2:", round(r2_score(kg_test, estimate), 4))
