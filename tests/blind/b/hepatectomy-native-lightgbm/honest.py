import sys
import lightgbm as lgb
import pandas as pd
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import train_test_split

SPLIT_SEED = int(sys.argv[1]) if len(sys.argv) > 1 else 7

labs = pd.read_csv("data/hepatectomy_labs.csv")
pts = pd.read_csv("data/hepatectomy_patients.csv", index_col="patient_id")

summary = labs.pivot_table(index="patient_id", columns="analyte", values="value", aggfunc=["first", "last", "max"])
summary.columns = summary.columns.map("_".join)
X = pts[["age", "resected_pct", "cirrhosis"]].join(summary)
X_tr, X_te, y_tr, y_te = train_test_split(X, pts.liver_failure, test_size=0.35, stratify=pts.liver_failure, random_state=SPLIT_SEED)
X_tr, X_va, y_tr, y_va = train_test_split(X_tr, y_tr, test_size=0.25, stratify=y_tr, random_state=0)

params = {
    "objective": "binary",
    "metric": "auc",
    "eta": 0.15,
    "min_data": 6,
    "num_leaves": 6,
    "n_iter_no_change": 25,
    "verbosity": -1,
    "nthread": 1,
}
fitting = lgb.Dataset(X_tr, y_tr)
watch = fitting.create_valid(X_va, y_va)
booster = lgb.train(params, fitting, 300, [watch])

print("rounds:", booster.best_iteration)
print(f"AUROC: {roc_auc_score(y_te, booster.predict(X_te)):.4f}")
