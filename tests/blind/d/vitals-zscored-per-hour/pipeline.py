import pandas as pd
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import train_test_split

patients = pd.read_csv("data/patients.csv").set_index("patient_id")
vitals = pd.read_csv("data/vitals.csv")
signs = ["hr", "sbp", "resp"]
by_hour = vitals.groupby("hour")[signs]
vitals[signs] = (vitals[signs] - by_hour.transform("mean")) / by_hour.transform("std")
X = vitals.groupby("patient_id")[signs].agg(["mean", "max"]).to_numpy()
train_x, test_x, train_y, test_y = train_test_split(X, patients["died"], test_size=0.3, stratify=patients["died"], random_state=0)
clf = LogisticRegression().fit(train_x, train_y)
print("AUROC", round(roc_auc_score(test_y, clf.predict_proba(test_x)[:, 1]), 4))
