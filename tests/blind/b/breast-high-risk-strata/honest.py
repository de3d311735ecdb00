import sys
import pandas as pd
from sklearn.ensemble import BaggingClassifier
from sklearn.model_selection import StratifiedKFold, cross_val_score

SPLIT_SEED = int(sys.argv[1]) if len(sys.argv) > 1 else 10

CRITERIA = {
    "node_positive": "nodes >= 1",
    "large": "tumour_mm > 20",
    "proliferative": "ki67 >= 25 or grade == 3",
}
FEATURES = ["age", "tumour_mm", "nodes", "grade", "er_positive", "ki67", "ca153", "bmi"]

everyone = pd.read_csv("data/breast_cohort.csv")
strata = {name: everyone.query(rule) for name, rule in CRITERIA.items()}
high_risk = pd.concat(strata, names=["criterion", "row"]).droplevel("row")
high_risk = high_risk.drop_duplicates("patient_id")
print(high_risk.groupby(level="criterion").size().to_dict())

bag = BaggingClassifier(n_estimators=20, max_features=0.7, random_state=0)
cv = StratifiedKFold(4, shuffle=True, random_state=SPLIT_SEED)
auc = cross_val_score(bag, high_risk[FEATURES], high_risk["recurrence"], cv=cv, scoring="roc_auc")
print(f"High-risk cohort AUC {auc.mean():.4f}")
