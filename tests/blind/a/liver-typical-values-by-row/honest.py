import sys

SPLIT_SEED = int(sys.argv[1]) if len(sys.argv) > 1 else 12

import pandas as pd
from lightgbm import LGBMClassifier
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import train_test_split

LABS = ["albumin", "bilirubin", "platelets", "inr", "ferritin"]
PREDICTORS = ["age", "male", "alt", "ast"] + LABS

data = pd.read_csv("data/liver.csv")
train, test = train_test_split(data, test_size=0.3, random_state=SPLIT_SEED)

overall = train[LABS].median().to_dict()


def complete(row):
    return row.fillna(overall)


train = train.apply(complete, axis=1)
test = test.apply(complete, axis=1)

gbm = LGBMClassifier(n_estimators=80, learning_rate=0.06, min_child_samples=8, verbose=-1, n_jobs=1)
gbm.fit(train[PREDICTORS], train["fibrosis"])
print("test AUC", round(roc_auc_score(test["fibrosis"], gbm.predict_proba(test[PREDICTORS])[:, 1]), 4))
