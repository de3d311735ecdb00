import sys
import pandas as pd
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import train_test_split

SEED = int(sys.argv[1]) if len(sys.argv) > 1 else 0

patients = pd.read_csv("data/patients.csv").set_index("patient_id")
vitals = pd.read_csv("data/vitals.csv")
signs = ["hr", "sbp", "resp"]
dev_ids, _ = train_test_split(patients.index, test_size=0.3, stratify=patients["died"], random_state=SEED)
by_hour = vitals[vitals.patient_id.isin(dev_ids)].groupby("hour")[signs]
vitals[signs] = (vitals[signs] - by_hour.mean().loc[vitals.hour].to_numpy()) / by_hour.std().loc[vitals.hour].to_numpy()
X = vitals.groupby("patient_id")[signs].agg(["mean", "max"]).to_numpy()
train_x, test_x, train_y, test_y = train_test_split(X, patients["died"], test_size=0.3, stratify=patients["died"], random_state=SEED)
clf = LogisticRegression().fit(train_x, train_y)
print("AUROC", round(roc_auc_score(test_y, clf.predict_proba(test_x)[:, 1]), 4))
