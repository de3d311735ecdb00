import csv
import random
from itertools import chain

from sklearn.ensemble import GradientBoostingClassifier
from sklearn.metrics import roc_auc_score

KEYS = "age bmi asa diabetes open_approach op_minutes albumin".split()
infected, healed = [], []
with open("data/colectomy.csv") as src:
    for row in csv.DictReader(src):
        values = [float(row[k]) for k in KEYS]
        if row["ssi"] == "1":
            infected.append((values, 1))
        else:
            healed.append((values, 0))

dice = random.Random(99)
dice.shuffle(infected)
dice.shuffle(healed)
hands = [infected[k::4] + healed[k::4] for k in range(4)]

total = 0.0
for k, hand in enumerate(hands):
    X, y = zip(*chain.from_iterable(hands[:k] + hands[k + 1:]))
    weights = [3.0 if label else 1.0 for label in y]
    gb = GradientBoostingClassifier(n_estimators=50, max_depth=2, random_state=0).fit(X, y, sample_weight=weights)
    X_new, y_new = zip(*hand)
    total += roc_auc_score(y_new, gb.decision_function(X_new))
print("mean AUC", round(total / len(hands), 4))
