import csv
import collections
import zlib
import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

sides = collections.defaultdict(list)
with open("data/visits.csv") as f:
    for row in csv.DictReader(f):
        sides[zlib.crc32(row["patient_id"].encode()) % 10 < 3].append([float(row[k]) for k in ("hba1c", "bmi", "egfr", "flare")])
train, test = np.array(sides[False]), np.array(sides[True])
Xtr, Xte, ytr, yte = train[:, :3], test[:, :3], train[:, 3], test[:, 3]
est = make_pipeline(StandardScaler(), LogisticRegression())
est.fit(Xtr, ytr)
risk = est.predict_proba(Xte)[:, 1]
print(f"held-out roc_auc_score: {roc_auc_score(yte, risk):.4f}")
