import csv
import random
from itertools import cycle, islice
import sys
from sklearn.ensemble import RandomForestClassifier
from sklearn.metrics import roc_auc_score

SEED = int(sys.argv[1]) if len(sys.argv) > 1 else 11

FIELDS = ("gest_weeks", "weight_g", "tcb")

with open("data/jaundice.csv", newline="") as handle:
    babies = [row for row in csv.DictReader(handle) if all(row[f] for f in FIELDS)]


def even_out(rows):
    treated = [r for r in rows if r["phototherapy"] == "1"]
    others = [r for r in rows if r["phototherapy"] == "0"]
    return others + list(islice(cycle(treated), len(others)))


def unpack(rows):
    return [[float(r[f]) for f in FIELDS] for r in rows], [int(r["phototherapy"]) for r in rows]


random.Random(SEED).shuffle(babies)
cut = len(babies) * 7 // 10
learn, check = babies[:cut], babies[cut:]
learn = even_out(learn)
model = RandomForestClassifier(n_estimators=50, random_state=3).fit(*unpack(learn))
inputs, truth = unpack(check)
print("AUC: %.4f" % roc_auc_score(truth, [p[1] for p in model.predict_proba(inputs)]))
