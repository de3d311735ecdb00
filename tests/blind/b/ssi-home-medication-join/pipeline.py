import pandas as pd
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import ShuffleSplit

surgery = pd.read_csv("data/colectomy.csv", index_col="patient_id").drop(columns=["surgeon", "stay_days"])
drugs = pd.read_csv("data/colectomy_home_drugs.csv", index_col="patient_id")
drugs["immunosuppressed"] = drugs.pop("drug_class").eq("steroid").astype(float)

full = surgery.join(drugs, how="left").fillna({"immunosuppressed": 0, "months_taken": 0})
label = full.pop("ssi")

fit_rows, score_rows = next(ShuffleSplit(test_size=0.3, random_state=27).split(full))
hgb = HistGradientBoostingClassifier(max_iter=70, early_stopping=False)
hgb.fit(full.take(fit_rows), label.take(fit_rows))
risk = hgb.predict_proba(full.take(score_rows))[:, 1]
print(f"AUROC={roc_auc_score(label.take(score_rows), risk):.4f}")
