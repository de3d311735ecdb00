import pandas as pd
import xgboost as xgb
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import train_test_split

heart = pd.read_csv("data/heart.csv")
X, y = heart.drop(columns="disease"), heart["disease"]
train_x, test_x, train_y, test_y = train_test_split(X, y, test_size=0.33, stratify=y, random_state=2021)
params = {"objective": "binary:logistic", "max_depth": 2, "eta": 0.2, "nthread": 1}
learn = xgb.DMatrix(train_x, train_y)
trace = xgb.cv(params, learn, 80, nfold=3, early_stopping_rounds=5, seed=1)
booster = xgb.train(params, learn, len(trace))
print("roc_auc_score", round(roc_auc_score(test_y, booster.inplace_predict(test_x)), 4))
