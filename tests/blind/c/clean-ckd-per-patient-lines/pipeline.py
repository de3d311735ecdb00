import pandas as pd
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import train_test_split
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

labs = pd.read_csv("data/ckd_readings.csv")
base = pd.read_csv("data/ckd_patients.csv", index_col="patient_id")


def trajectory(g):
    years = g[["day"]].to_numpy() / 365.25
    line = LinearRegression().fit(years, g["value"])
    return pd.Series({"level": line.intercept_, "slope": line.coef_[0], "straightness": line.score(years, g["value"])})


traj = labs[labs.test.eq("egfr")].groupby("patient_id")[["day", "value"]].apply(trajectory)
data = base.join(traj, validate="1:1")
y = data.pop("progressed")
Xa, Xb, ya, yb = train_test_split(data, y, test_size=0.3, stratify=y, random_state=42)
clf = make_pipeline(StandardScaler(), LogisticRegression()).fit(Xa, ya)
print(f"AUROC {roc_auc_score(yb, clf.predict_proba(Xb)[:, 1]):.4f}")
