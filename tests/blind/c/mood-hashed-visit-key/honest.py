import csv
import zlib
import sys
from sklearn.ensemble import RandomForestClassifier
from sklearn.metrics import roc_auc_score

SEED = int(sys.argv[1]) if len(sys.argv) > 1 else 1

MEASURES = ["age", "onset_age", "bmi", "phq9", "gad7", "sleep_h"]
SALT = SEED
X = {True: [], False: []}
Y = {True: [], False: []}

with open("data/mood_visits.csv") as f:
    for visit in csv.DictReader(f):
        key = f"{SALT}:{visit['patient_id']}"
        held = zlib.crc32(key.encode()) % 100 < 30
        X[held].append([float(visit[m]) for m in MEASURES])
        Y[held].append(int(visit["nonadherent"]))

rf = RandomForestClassifier(50, random_state=0).fit(X[False], Y[False])
print("AUC", round(roc_auc_score(Y[True], rf.predict_proba(X[True])[:, 1]), 4))
