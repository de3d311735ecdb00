import sys
import zlib

import pandas as pd
from sklearn.metrics import roc_auc_score
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

SPLIT_SEED = int(sys.argv[1]) if len(sys.argv) > 1 else 2023

SALT = SPLIT_SEED
SIGNS = ["age_at_entry", "male", "updrs", "gait_speed", "jitter", "hnr", "taps_per_min"]


def bucket(key):
    return zlib.crc32(f"{key}/{SALT}".encode()) % 10


pdv = pd.read_csv("data/parkinson_visits.csv")
keys = pdv["patient_id"]
reserved = keys.map(bucket).lt(3)
train, test = pdv[~reserved], pdv[reserved]

knn = make_pipeline(StandardScaler(), KNeighborsClassifier(7, weights="distance"))
knn.fit(train[SIGNS], train["freezing_5y"])
print(len(train), "training visits,", len(test), "test visits")
print("AUC: %.4f" % roc_auc_score(test["freezing_5y"], knn.predict_proba(test[SIGNS])[:, 1]))
