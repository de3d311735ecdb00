import csv
import random
from statistics import fmean, quantiles

from sklearn.metrics import accuracy_score
from sklearn.neighbors import KNeighborsClassifier

with open("data/liver.csv", newline="") as f:
    header, *body = csv.reader(f)

holdout = set(random.Random(8).sample(range(len(body)), 150))
values = [[float(v) if v else None for v in line[1:-1]] for line in body]
labels = [int(line[-1]) for line in body]

for j in range(len(values[0])):
    known = [row[j] for i, row in enumerate(values) if i not in holdout and row[j] is not None]
    centre = fmean(known)
    low, *_, high = quantiles(known, n=10)
    for row in values:
        row[j] = 0.0 if row[j] is None else (row[j] - centre) / (high - low)

bins = {False: ([], []), True: ([], [])}
for i, (row, label) in enumerate(zip(values, labels)):
    xs, ys = bins[i in holdout]
    xs.append(row)
    ys.append(label)

knn = KNeighborsClassifier(21).fit(*bins[False])
print("accuracy", round(accuracy_score(bins[True][1], knn.predict(bins[True][0])), 4))
