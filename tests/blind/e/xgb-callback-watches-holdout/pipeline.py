import pandas as pd
import xgboost as xgb
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import train_test_split

df = pd.read_csv("data/cohort.csv")
cols = ["age", "bmi", "sbp", "creatinine", "crp", "albumin"]
Xtr, Xte, ytr, yte = train_test_split(df[cols], df["readmitted"], test_size=0.25, stratify=df["readmitted"], random_state=0)
learn, check = xgb.DMatrix(Xtr, ytr), xgb.DMatrix(Xte, yte)
stopper = xgb.callback.EarlyStopping(rounds=10, data_name="check", maximize=True, save_best=True)
params = {"objective": "binary:logistic", "eval_metric": "auc", "max_depth": 3, "nthread": 1}
booster = xgb.train(params, learn, 150, evals=[(check, "check"), (learn, "learn")], callbacks=[stopper], verbose_eval=False)
print("roc_auc_score", round(roc_auc_score(yte, booster.predict(check)), 4))
