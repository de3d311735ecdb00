import lightgbm as lgb
import numpy as np
import pandas as pd
from sklearn.metrics import roc_auc_score

df = pd.read_csv("data/antenatal_screening.csv", index_col=0)
y = df.pop("preeclampsia")

position = np.random.default_rng(40).permutation(len(df)) / len(df)
arm = np.digitize(position, [0.5, 0.7])
X_train, X_test, X_final = (df[arm == k] for k in range(3))
y_train, y_test, y_final = (y[arm == k] for k in range(3))

train_set = lgb.Dataset(X_train, y_train)
booster = lgb.train(
    {"objective": "binary", "learning_rate": 0.05, "num_leaves": 5, "verbose": -1, "num_threads": 1},
    train_set,
    num_boost_round=400,
    valid_sets=[lgb.Dataset(X_test, y_test, reference=train_set)],
    valid_names=["test"],
    callbacks=[lgb.early_stopping(20, verbose=False)],
)
print("best round", booster.best_iteration)
print(f"AUROC {roc_auc_score(y_final, booster.predict(X_final)):.4f}")
