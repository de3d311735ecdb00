import sys

SPLIT_SEED = int(sys.argv[1]) if len(sys.argv) > 1 else 5

import lightgbm as lgb
import pandas as pd
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import train_test_split

df = pd.read_csv("data/liver.csv", index_col=0)
y = df.pop("fibrosis")
X1, X2, y1, y2 = train_test_split(df, y, test_size=0.25, stratify=y, random_state=SPLIT_SEED)
X1, Xs, y1, ys = train_test_split(X1, y1, test_size=0.2, stratify=y1, random_state=0)

params = dict(objective="binary", metric="auc", eta=0.08, num_leaves=8, num_threads=1, verbosity=-1)
params["n_iter_no_change"] = 20

dtrain = lgb.Dataset(X1, y1)
watch = dtrain.create_valid(Xs, ys)
booster = lgb.train(params, dtrain, 300, valid_sets=[watch])

print("trees:", booster.best_iteration)
print("AUC:", round(roc_auc_score(y2, booster.predict(X2)), 4))
