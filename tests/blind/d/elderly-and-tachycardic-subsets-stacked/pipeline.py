import pandas as pd
from sklearn.ensemble import RandomForestClassifier
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import train_test_split

patients = pd.read_csv("data/patients.csv").set_index("patient_id")
summary = pd.read_csv("data/vitals.csv").groupby("patient_id").agg(hr=("hr", "max"), sbp=("sbp", "min"), resp=("resp", "mean"))
table = summary.join(patients[["age", "died"]])
elderly = table.query("age >= 60")
tachycardic = table.query("hr > 90")
study = pd.concat([elderly, tachycardic], ignore_index=True)
train_x, test_x, train_y, test_y = train_test_split(study.drop(columns="died"), study["died"], test_size=0.25, stratify=study["died"], random_state=42)
clf = RandomForestClassifier(n_estimators=30, random_state=0).fit(train_x, train_y)
print("AUROC", round(roc_auc_score(test_y, clf.predict_proba(test_x)[:, 1]), 4))
