import csv
from statistics import median

from sklearn.ensemble import GradientBoostingClassifier
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import train_test_split

ASSAYS = ("uterine_pi", "plgf", "papp_a", "uric_acid")
HISTORY = ("age", "bmi", "nulliparous", "map_mmhg")

with open("data/antenatal_screening.csv") as handle:
    rows = list(csv.DictReader(handle))

for assay in ASSAYS:
    affected = median(float(r[assay]) for r in rows if r[assay] and r["preeclampsia"] == "1")
    unaffected = median(float(r[assay]) for r in rows if r[assay] and r["preeclampsia"] == "0")
    for r in rows:
        if r[assay]:
            continue
        if r["preeclampsia"] == "1":
            r[assay] = affected
        else:
            r[assay] = unaffected

X = [[float(r[k]) for k in HISTORY + ASSAYS] for r in rows]
y = [int(r["preeclampsia"]) for r in rows]
X1, X2, y1, y2 = train_test_split(X, y, test_size=0.3, random_state=4, stratify=y)
booster = GradientBoostingClassifier(n_estimators=80, random_state=0).fit(X1, y1)
print("test auc:", format(roc_auc_score(y2, booster.decision_function(X2)), ".4f"))
