import pandas as pd
from sklearn.ensemble import RandomForestClassifier
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import train_test_split

registry = pd.read_csv("data/cardio.csv")
criteria = {"diabetic": "diabetes == 1", "smoker": "smoker == 1", "hypertensive": "sbp >= 135"}

at_risk = pd.concat({k: registry.query(q) for k, q in criteria.items()}, names=["arm", "row"])
print(at_risk.groupby(level="arm").size().to_string())

X = at_risk[["age", "smoker", "diabetes", "bmi", "sbp", "ldl", "hdl", "crp", "egfr"]].to_numpy()
y = at_risk["mace"].to_numpy()
X_train, X_test, y_train, y_test = train_test_split(X, y, test_size=0.3, random_state=20)

rf = RandomForestClassifier(n_estimators=60, random_state=1).fit(X_train, y_train)
print("AUC in high-risk patients: %.4f" % roc_auc_score(y_test, rf.predict_proba(X_test)[:, 1]))
