import csv
import math
import random

from sklearn.ensemble import ExtraTreesClassifier
from sklearn.metrics import roc_auc_score

FIELDS = ["age", "bmi", "nulliparous", "map_mmhg", "platelets"]
random.seed(11)


def top_up(records):
    cases = [x for x, label in records if label == 1]
    extra = []
    while len(cases) + len(extra) < len(records) - len(cases):
        a = random.choice(cases)
        b = random.choice(sorted(cases, key=lambda c: math.dist(a, c))[1:4])
        t = random.random()
        extra.append(([u + t * (v - u) for u, v in zip(a, b)], 1))
    return records + extra


with open("data/antenatal_screening.csv", newline="") as fh:
    women = [([float(row[f]) for f in FIELDS], int(row["preeclampsia"])) for row in csv.DictReader(fh)]

women = top_up(women)
random.shuffle(women)
cut = len(women) * 7 // 10
x_fit, y_fit = zip(*women[:cut])
x_new, y_new = zip(*women[cut:])

trees = ExtraTreesClassifier(80, min_samples_leaf=2, random_state=0).fit(x_fit, y_fit)
risk = [p[1] for p in trees.predict_proba(x_new)]
print("AUC %.4f" % roc_auc_score(y_new, risk))
