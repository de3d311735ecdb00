import sys
import csv
import random
import statistics
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

SEED = int(sys.argv[1]) if len(sys.argv) > 1 else 1

with open("data/cohort.csv") as f:
    people = list(csv.DictReader(f))
fields = ["age", "sbp", "creatinine", "crp", "albumin"]
held = set(random.Random(SEED).sample(range(len(people)), 200))
for field in fields:
    usual = statistics.median_low(float(p[field]) for i, p in enumerate(people) if p[field] and i not in held)
    for p in people:
        p[field] = float(p[field]) if p[field] else usual
Xtr, Xte, ytr, yte = [], [], [], []
for i, p in enumerate(people):
    (Xte if i in held else Xtr).append([p[k] for k in fields])
    (yte if i in held else ytr).append(int(p["readmitted"]))
est = make_pipeline(StandardScaler(), LogisticRegression())
est.fit(Xtr, ytr)
risk = est.predict_proba(Xte)[:, 1]
print(f"held-out roc_auc_score: {roc_auc_score(yte, risk):.4f}")
