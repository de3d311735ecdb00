import sys
import numpy as np
import pandas as pd
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import train_test_split

SEED = int(sys.argv[1]) if len(sys.argv) > 1 else 2024

patients = pd.read_csv("data/psychosis.csv", index_col="study_no").drop(columns="months_well")
drugs = pd.read_csv("data/psychosis_baseline_drugs.csv")

doses = drugs.groupby("study_no")["cpz_mg"].agg(list)
table = patients.join(doses)
table["cpz_mg"] = table["cpz_mg"].map(np.mean)

outcome = table.pop("relapse")
A, B, a, b = train_test_split(table, outcome, test_size=0.3, random_state=SEED)
hgb = HistGradientBoostingClassifier(max_iter=50, random_state=0).fit(A, a)
print("ROC AUC:", round(roc_auc_score(b, hgb.predict_proba(B)[:, 1]), 4))
