import lightgbm as lgb
import pandas as pd
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import train_test_split

j = pd.read_csv("data/jaundice.csv", index_col=0)
y = j.pop("phototherapy")
X_train, X_test, y_train, y_test = train_test_split(j, y, test_size=0.3, stratify=y, random_state=2024)
params = {"objective": "binary", "metric": "auc", "num_leaves": 4, "learning_rate": 0.1, "verbose": -1, "num_threads": 1}

history = lgb.cv(params, lgb.Dataset(X_train, y_train), 150, nfold=3, callbacks=[lgb.early_stopping(10, verbose=False)])
rounds = len(history["valid auc-mean"])

curve = {}
full = lgb.Dataset(X_train, y_train)
booster = lgb.train(params, full, rounds, valid_sets=[full.create_valid(X_test, y_test)], callbacks=[lgb.record_evaluation(curve)])
print("rounds", rounds)
print("AUC", round(roc_auc_score(y_test, booster.predict(X_test)), 4))
