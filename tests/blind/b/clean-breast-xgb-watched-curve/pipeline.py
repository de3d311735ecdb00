import matplotlib.pyplot as plt
import pandas as pd
import xgboost as xgb
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import train_test_split

bc = pd.read_csv("data/breast_cohort.csv")
X = bc.loc[:, "age":"bmi"]
X_tr, X_te, y_tr, y_te = train_test_split(X, bc.recurrence, test_size=0.3, stratify=bc.recurrence, random_state=1)
dtrain, dtest = xgb.DMatrix(X_tr, y_tr), xgb.DMatrix(X_te, y_te)

params = {"objective": "binary:logistic", "max_depth": 2, "eta": 0.15, "nthread": 1}
rounds = len(xgb.cv(params, dtrain, 150, nfold=3, early_stopping_rounds=8, seed=0))

history = {}
model = xgb.train(params, dtrain, rounds, evals=[(dtrain, "train"), (dtest, "test")], evals_result=history, verbose_eval=False)
for name, curve in history.items():
    plt.plot(curve["logloss"], label=name)
plt.close()

print(rounds, "rounds")
print(f"test AUC {roc_auc_score(y_te, model.predict(dtest)):.4f}")
