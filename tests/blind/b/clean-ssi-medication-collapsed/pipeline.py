import pandas as pd
from sklearn.ensemble import RandomForestClassifier
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import train_test_split

ops = pd.read_csv("data/colectomy.csv").drop(columns=["surgeon", "stay_days"])
meds = pd.read_csv("data/colectomy_home_drugs.csv")

long = ops.merge(meds, on="patient_id", how="left")
print("rows after merge:", len(long))
long["regimen"] = long["drug_class"].fillna("none").groupby(long["patient_id"]).transform("|".join)
flat = long.groupby("patient_id").nth(0).drop(columns=["drug_class", "months_taken"]).set_index("patient_id")
flat = flat.join(flat.pop("regimen").str.get_dummies("|"))

y = flat.pop("ssi")
Xa, Xb, ya, yb = train_test_split(flat, y, test_size=0.3, stratify=y, random_state=27)
rf = RandomForestClassifier(80, min_samples_leaf=5, random_state=0).fit(Xa, ya)
print(f"AUROC={roc_auc_score(yb, rf.predict_proba(Xb)[:, 1]):.4f}")
