import numpy as np
import pandas as pd
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import StratifiedKFold, cross_val_predict

readings = pd.read_csv("data/ckd_readings.csv").sort_values("day")
cohort = pd.read_csv("data/ckd_patients.csv").assign(day=0)

for name, series in readings.groupby("test"):
    latest = series[["patient_id", "day", "value"]].rename(columns={"value": name})
    cohort = pd.merge_asof(cohort, latest, on="day", by="patient_id", direction="backward")
cohort["uacr"] = np.log10(cohort["uacr"])

X = cohort[["age", "diabetes", "sbp", "hb", "egfr", "uacr"]]
folds = StratifiedKFold(6, shuffle=True, random_state=2024)
p = cross_val_predict(LinearDiscriminantAnalysis(), X, cohort.progressed, cv=folds, method="predict_proba")
print("pooled AUC:", round(roc_auc_score(cohort.progressed, p[:, 1]), 4))
