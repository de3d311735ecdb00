import sys
import csv
import random
import itertools
from sklearn.ensemble import RandomForestClassifier
from sklearn.metrics import roc_auc_score

SEED = int(sys.argv[1]) if len(sys.argv) > 1 else 42

with open("data/heart.csv", newline="") as handle:
    records = [[float(v) for v in row] for row in itertools.islice(csv.reader(handle), 1, None)]
random.seed(SEED)

def balance(rows):
    sick = [r for r in rows if r[-1] == 1]
    return rows + random.choices(sick, k=len(rows) - 2 * len(sick))

random.shuffle(records)
cut = int(0.7 * len(records))
train, test = records[:cut], records[cut:]
train = balance(train)
forest = RandomForestClassifier(n_estimators=30, random_state=0).fit([r[:-1] for r in train], [r[-1] for r in train])
print("roc_auc_score", round(roc_auc_score([r[-1] for r in test], forest.predict_proba([r[:-1] for r in test])[:, 1]), 4))
