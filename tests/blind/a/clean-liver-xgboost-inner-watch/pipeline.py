import numpy as np
import pandas as pd
from sklearn.metrics import roc_auc_score
from xgboost import XGBClassifier

liver = pd.read_csv("data/liver.csv")
X, y = liver.iloc[:, 1:-1].to_numpy(), liver["fibrosis"].to_numpy()

order = np.random.default_rng(2).random(len(y)).argsort()
train_fold, test_fold, final = np.array_split(order, [290, 380])

probe = XGBClassifier(n_estimators=300, max_depth=2, learning_rate=0.1, early_stopping_rounds=15, n_jobs=1)
probe.fit(X[train_fold], y[train_fold], eval_set=[(X[test_fold], y[test_fold])], verbose=False)
print("stopping log-loss", round(probe.best_score, 3))

both = np.union1d(train_fold, test_fold)
model = XGBClassifier(n_estimators=probe.best_iteration + 1, max_depth=2, learning_rate=0.1, n_jobs=1)
model.fit(X[both], y[both])
print("AUC", round(roc_auc_score(y[final], model.predict_proba(X[final])[:, 1]), 4))
