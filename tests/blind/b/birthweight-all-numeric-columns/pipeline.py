import pandas as pd
from sklearn.compose import make_column_selector, make_column_transformer
from sklearn.linear_model import BayesianRidge
from sklearn.model_selection import RepeatedKFold, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

growth = pd.read_csv("data/fetal_growth.tsv", delimiter="\t")
outcome = "birthweight_g"
candidates = growth[growth.columns.difference([outcome])]

numeric = make_column_selector(dtype_include="number")
efw = make_pipeline(make_column_transformer((StandardScaler(), numeric)), BayesianRidge())

scheme = RepeatedKFold(n_splits=5, n_repeats=2, random_state=36)
r2 = cross_val_score(efw, candidates, growth[outcome], cv=scheme, scoring="r2")
print("Antenatal estimate of birthweight, R2 = %.4f" % r2.mean())
