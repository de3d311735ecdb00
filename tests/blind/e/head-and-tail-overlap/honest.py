import sys
import pandas as pd
import lightgbm as lgb
from sklearn.metrics import roc_auc_score

SEED = int(sys.argv[1]) if len(sys.argv) > 1 else 0

heart = pd.read_csv("data/heart.csv").sample(frac=1, random_state=SEED)
n_train = int(0.75 * len(heart))
train = heart.head(n_train)
test = heart.tail(-n_train)
booster = lgb.LGBMClassifier(n_estimators=50, verbose=-1, n_jobs=1)
booster.fit(train.drop(columns="disease"), train["disease"])
p = booster.predict_proba(test.drop(columns="disease"))[:, 1]
print("test roc_auc_score", round(roc_auc_score(test["disease"], p), 4))
