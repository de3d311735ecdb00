import csv
import random
from statistics import NormalDist

from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score

with open("data/thrombectomy_registry.csv", newline="") as f:
    reader = csv.reader(f)
    header = next(reader)
    patients = list(dict.fromkeys(tuple(map(float, line[1:])) for line in reader))

picked = set(random.Random(5).sample(range(len(patients)), 170))
train = [p for i, p in enumerate(patients) if i not in picked]
test = [p for i, p in enumerate(patients) if i in picked]

*columns, _ = zip(*train)
norms = [NormalDist.from_samples(column) for column in columns]


def encode(group):
    return [[n.zscore(v) for n, v in zip(norms, p)] for p in group], [int(p[-1]) for p in group]


lr = LogisticRegression().fit(*encode(train))
X, y = encode(test)
print("AUC %.4f" % roc_auc_score(y, lr.decision_function(X)))
