import csv
import random
import statistics
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score

with open("data/heart.csv", newline="") as handle:
    records = [list(map(float, row.values())) for row in csv.DictReader(handle)]
random.Random(42).shuffle(records)
test = [records.pop() for _ in range(200)]
dists = [statistics.NormalDist.from_samples(col) for col in list(zip(*records))[:-1]]

def encode(rows):
    return [[d.zscore(v) for d, v in zip(dists, r)] for r in rows], [int(r[-1]) for r in rows]

X_fit, y_fit = encode(records)
X_hold, y_hold = encode(test)
model = LogisticRegression()
model.fit(X_fit, y_fit)
risk = model.predict_proba(X_hold)[:, 1]
print(f"held-out roc_auc_score: {roc_auc_score(y_hold, risk):.4f}")
