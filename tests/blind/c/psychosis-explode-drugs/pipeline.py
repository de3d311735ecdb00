import pandas as pd
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import train_test_split

patients = pd.read_csv("data/psychosis.csv", index_col="study_no").drop(columns="months_well")
drugs = pd.read_csv("data/psychosis_baseline_drugs.csv")

doses = drugs.groupby("study_no")["cpz_mg"].agg(list)
table = patients.join(doses)
table = table.explode("cpz_mg", ignore_index=True).astype({"cpz_mg": float})

outcome = table.pop("relapse")
A, B, a, b = train_test_split(table, outcome, test_size=0.3, random_state=2024)
hgb = HistGradientBoostingClassifier(max_iter=50, random_state=0).fit(A, a)
print("ROC AUC:", round(roc_auc_score(b, hgb.predict_proba(B)[:, 1]), 4))
