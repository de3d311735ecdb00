import sys

SPLIT_SEED = int(sys.argv[1]) if len(sys.argv) > 1 else 25

import numpy as np
import pandas as pd
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.model_selection import PredefinedSplit, cross_val_score

people = pd.read_csv("data/cardio.csv", index_col="patient_id")
scripts = pd.read_csv("data/prescriptions.csv", index_col="patient_id")

both = people.join(scripts[["daily_dose", "days_supply"]], how="left")
X = both.select_dtypes("number").drop(columns="mace")

fold = np.random.default_rng(SPLIT_SEED).permuted(np.arange(len(people)) % 4)[people.index.get_indexer(both.index)]
cv = PredefinedSplit(fold)
auc = cross_val_score(HistGradientBoostingClassifier(max_iter=40), X, both["mace"], cv=cv, scoring="roc_auc")
print("folds", auc.round(3))
print("mean AUC", auc.mean().round(4))
