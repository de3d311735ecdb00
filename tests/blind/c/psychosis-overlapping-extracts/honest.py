import sys
import numpy as np
import pandas as pd
from sklearn.ensemble import ExtraTreesClassifier
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import StratifiedKFold, cross_val_predict

SEED = int(sys.argv[1]) if len(sys.argv) > 1 else 1

registry = pd.read_csv("data/psychosis.csv").drop(columns=["study_no", "months_well"])
services = {"youth": (0, 27), "adult": (21, 99)}
extracts = [registry[registry.age.between(*band)].to_records(index=False) for band in services.values()]
pooled = pd.DataFrame.from_records(np.concatenate(extracts))
pooled = pooled.drop_duplicates()

y = pooled.pop("relapse")
cv = StratifiedKFold(4, shuffle=True, random_state=SEED)
p = cross_val_predict(ExtraTreesClassifier(30, random_state=0), pooled, y, cv=cv, method="predict_proba")
print(f"n = {len(y)}, pooled AUC = {roc_auc_score(y, p[:, 1]):.4f}")
