import csv
import random
from statistics import NormalDist
from sklearn.metrics import accuracy_score
from sklearn.neighbors import KNeighborsClassifier

WANTED = ["dup_weeks", "panss_neg", "gaf", "cannabis"]
with open("data/psychosis.csv", newline="") as f:
    people = [([float(r[w]) for w in WANTED], int(r["relapse"])) for r in csv.DictReader(f)]

random.seed(11)
held_out = [people.pop(random.randrange(len(people))) for _ in range(140)]
curves = [NormalDist.from_samples(column) for column in zip(*(x for x, _ in people))]


def standard(rows):
    return [[c.zscore(v) for c, v in zip(curves, x)] for x, _ in rows]


knn = KNeighborsClassifier(21).fit(standard(people), [label for _, label in people])
answers = knn.predict(standard(held_out))
print("accuracy", round(accuracy_score([label for _, label in held_out], answers), 4))
