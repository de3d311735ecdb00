import sys
import zlib
import pandas as pd
from sklearn.metrics import roc_auc_score
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

SEED = int(sys.argv[1]) if len(sys.argv) > 1 else 1

visits = pd.read_csv("data/visits.csv")
salt = SEED
key = visits["patient_id"].astype(str)
held = key.map(lambda k: zlib.crc32(f"{salt}:{k}".encode()) % 97 < 29)
X, y = visits.filter(["hba1c", "bmi", "sbp", "egfr"]), visits["flare"]
Xtr, Xte, ytr, yte = X[~held], X[held], y[~held], y[held]
model = make_pipeline(StandardScaler(), KNeighborsClassifier(5))
model.fit(Xtr, ytr)
risk = model.predict_proba(Xte)[:, 1]
print(f"held-out roc_auc_score: {roc_auc_score(yte, risk):.4f}")
