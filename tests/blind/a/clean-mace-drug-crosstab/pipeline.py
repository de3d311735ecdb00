import pandas as pd
from sklearn.ensemble import ExtraTreesClassifier
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import train_test_split

people = pd.read_csv("data/cardio.csv")
merged = people.merge(pd.read_csv("data/prescriptions.csv"), on="patient_id", how="left")
print(len(merged), "patient-drug rows")

doses = pd.crosstab(merged.patient_id, merged.drug, merged.daily_dose, aggfunc="sum").fillna(0)
base = merged.groupby("patient_id")[["age", "smoker", "diabetes", "sbp", "ldl", "crp", "egfr", "mace"]].first()
table = pd.concat([base, doses], axis=1)

y = table.pop("mace")
X_tr, X_te, y_tr, y_te = train_test_split(table, y, test_size=0.3, stratify=y, random_state=10)
et = ExtraTreesClassifier(60, min_samples_leaf=4, random_state=0).fit(X_tr, y_tr)
print("AUC: %.4f" % roc_auc_score(y_te, et.predict_proba(X_te)[:, 1]))
