import zlib

import pandas as pd
from sklearn.metrics import roc_auc_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler
from sklearn.svm import SVC

SALT = 41
MEASURES = ["age", "jitter", "shimmer", "hnr", "pitch", "gait_speed"]


def bucket(key):
    return zlib.crc32(f"{SALT}:{key}".encode()) % 100


visits = pd.read_csv("data/visits.csv")
visits["part"] = pd.cut(visits["visit_id"].map(bucket), [-1, 69, 99], labels=["train", "test"])
sets = dict(list(visits.groupby("part", observed=True)))
train, test = sets["train"], sets["test"]

svm = make_pipeline(MinMaxScaler(), SVC(C=10, gamma=8)).fit(train[MEASURES], train["parkinsons"])
print("AUC", round(roc_auc_score(test["parkinsons"], svm.decision_function(test[MEASURES])), 4))
