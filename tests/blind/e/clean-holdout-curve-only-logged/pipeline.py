import numpy as np
import pandas as pd
import lightgbm as lgb
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import train_test_split

df = pd.read_csv("data/cohort.csv")
cols = ["age", "bmi", "sbp", "creatinine", "crp", "albumin"]
X_train, X_test, y_train, y_test = train_test_split(df[cols], df["readmitted"], test_size=0.3, stratify=df["readmitted"], random_state=13)
history = {}
learn = lgb.Dataset(X_train, y_train)
params = {"objective": "binary", "num_leaves": 4, "verbose": -1, "num_threads": 1}
booster = lgb.train(params, learn, 40, valid_sets=[lgb.Dataset(X_test, y_test)], valid_names=["test"], callbacks=[lgb.record_evaluation(history)])
print("loss by round", np.round(history["test"]["binary_logloss"][::10], 3))
print("roc_auc_score", round(roc_auc_score(y_test, booster.predict(X_test)), 4))
