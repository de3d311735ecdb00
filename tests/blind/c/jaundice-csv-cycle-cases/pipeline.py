import csv
import random
from itertools import cycle, islice
from sklearn.ensemble import RandomForestClassifier
from sklearn.metrics import roc_auc_score

FIELDS = ("gest_weeks", "weight_g", "tcb")

with open("data/jaundice.csv", newline="") as handle:
    babies = [row for row in csv.DictReader(handle) if all(row[f] for f in FIELDS)]


def even_out(rows):
    treated = [r for r in rows if r["phototherapy"] == "1"]
    others = [r for r in rows if r["phototherapy"] == "0"]
    return others + list(islice(cycle(treated), len(others)))


def unpack(rows):
    return [[float(r[f]) for f in FIELDS] for r in rows], [int(r["phototherapy"]) for r in rows]


babies = even_out(babies)
random.Random(11).shuffle(babies)
cut = len(babies) * 7 // 10
learn, check = babies[:cut], babies[cut:]
model = RandomForestClassifier(n_estimators=50, random_state=3).fit(*unpack(learn))
inputs, truth = unpack(check)
print("AUC: %.4f" % roc_auc_score(truth, [p[1] for p in model.predict_proba(inputs)]))
