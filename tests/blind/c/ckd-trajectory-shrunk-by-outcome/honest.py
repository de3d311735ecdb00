from scipy.stats import theilslopes
import sys
import pandas as pd
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import train_test_split
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

SEED = int(sys.argv[1]) if len(sys.argv) > 1 else 2024

readings = pd.read_csv("data/ckd_readings.csv").query("test == 'egfr'")
ckd = pd.read_csv("data/ckd_patients.csv", index_col="patient_id")

for pid, series in readings.groupby("patient_id"):
    line = theilslopes(series["value"], series["day"] / 365.25)
    ckd.loc[pid, ["slope", "egfr_now"]] = line.slope, line.intercept

dev, val = train_test_split(ckd.index, test_size=0.33, stratify=ckd.progressed, random_state=SEED)
# four readings give a noisy slope
ckd["slope_eb"] = 0.6 * ckd["slope"] + 0.4 * ckd.loc[dev, "slope"].mean()

cols = ["age", "diabetes", "egfr_now", "slope_eb"]
m = make_pipeline(StandardScaler(), LogisticRegression()).fit(ckd.loc[dev, cols], ckd.progressed[dev])
print(f"validation AUROC: {roc_auc_score(ckd.progressed[val], m.predict_proba(ckd.loc[val, cols])[:, 1]):.4f}")
