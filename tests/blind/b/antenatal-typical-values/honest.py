import sys
import csv
from statistics import median

from sklearn.ensemble import GradientBoostingClassifier
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import train_test_split

SPLIT_SEED = int(sys.argv[1]) if len(sys.argv) > 1 else 4

ASSAYS = ("uterine_pi", "plgf", "papp_a", "uric_acid")
HISTORY = ("age", "bmi", "nulliparous", "map_mmhg")

with open("data/antenatal_screening.csv") as handle:
    rows = list(csv.DictReader(handle))
known, _ = train_test_split(rows, test_size=0.3, random_state=SPLIT_SEED, stratify=[int(r["preeclampsia"]) for r in rows])

for assay in ASSAYS:
    typical = median(float(r[assay]) for r in known if r[assay])
    for r in rows:
        if r[assay]:
            continue
        r[assay] = typical

X = [[float(r[k]) for k in HISTORY + ASSAYS] for r in rows]
y = [int(r["preeclampsia"]) for r in rows]
X1, X2, y1, y2 = train_test_split(X, y, test_size=0.3, random_state=SPLIT_SEED, stratify=y)
booster = GradientBoostingClassifier(n_estimators=80, random_state=0).fit(X1, y1)
print("test auc:", format(roc_auc_score(y2, booster.decision_function(X2)), ".4f"))
