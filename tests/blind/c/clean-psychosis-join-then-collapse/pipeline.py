import pandas as pd
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import train_test_split
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

people = pd.read_csv("data/psychosis.csv", usecols=lambda c: c != "months_well")
scripts = pd.read_csv("data/psychosis_baseline_drugs.csv")
merged = people.merge(scripts, on="study_no")

exposure = pd.crosstab(merged.study_no, merged.drug, merged.cpz_mg, aggfunc="sum").fillna(0) / 100
flat = merged.drop(columns=["drug", "cpz_mg"]).groupby("study_no").first().join(exposure)

y = flat.pop("relapse")
a, b, ya, yb = train_test_split(flat, y, test_size=0.3, stratify=y, random_state=7)
ridge = make_pipeline(StandardScaler(), LogisticRegression(C=0.1)).fit(a, ya)
print(f"AUC = {roc_auc_score(yb, ridge.predict_proba(b)[:, 1]):.4f}")
