import sys

SPLIT_SEED = int(sys.argv[1]) if len(sys.argv) > 1 else 4

import csv
import random
import statistics

from sklearn.linear_model import LogisticRegression
from sklearn.metrics import accuracy_score

NAMES = ["age", "alt", "ast", "albumin", "bilirubin", "platelets", "inr"]

with open("data/liver.csv", newline="") as fh:
    records = list(csv.DictReader(fh))
random.Random(SPLIT_SEED).shuffle(records)
cut = len(records) * 7 // 10

columns = []
for name in NAMES:
    seen = [float(r[name]) for r in records[:cut] if r[name]]
    typical = statistics.median_low(seen)
    dist = statistics.NormalDist.from_samples(seen)
    columns.append([dist.zscore(float(r[name] or typical)) for r in records])

examples = list(zip(map(list, zip(*columns)), (int(r["fibrosis"]) for r in records)))
train_x, train_y = zip(*examples[:cut])
test_x, test_y = zip(*examples[cut:])

clf = LogisticRegression()
clf.fit(list(train_x), list(train_y))
print("accuracy {:.4f}".format(accuracy_score(test_y, clf.predict(list(test_x)))))
