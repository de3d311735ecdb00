import sys
import pandas as pd
import xgboost as xgb
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import train_test_split

SEED = int(sys.argv[1]) if len(sys.argv) > 1 else 0

df = pd.read_csv("data/cohort.csv")
cols = ["age", "bmi", "sbp", "creatinine", "crp", "albumin"]
Xtr, Xte, ytr, yte = train_test_split(df[cols], df["readmitted"], test_size=0.25, stratify=df["readmitted"], random_state=SEED)
Xtr, X_stop, ytr, y_stop = train_test_split(Xtr, ytr, test_size=0.25, random_state=0)
learn, check = xgb.DMatrix(Xtr, ytr), xgb.DMatrix(Xte, yte)
stopper = xgb.callback.EarlyStopping(rounds=10, data_name="check", maximize=True, save_best=True)
params = {"objective": "binary:logistic", "eval_metric": "auc", "max_depth": 3, "nthread": 1}
booster = xgb.train(params, learn, 150, evals=[(xgb.DMatrix(X_stop, y_stop), "check"), (learn, "learn")], callbacks=[stopper], verbose_eval=False)
print("roc_auc_score", round(roc_auc_score(yte, booster.predict(check)), 4))
