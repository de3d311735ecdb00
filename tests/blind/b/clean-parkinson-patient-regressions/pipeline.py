import numpy as np
import pandas as pd
from scipy.stats import theilslopes
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import train_test_split
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler


def describe(course):
    t = course[["month"]].to_numpy()
    line = LinearRegression().fit(t, course["updrs"].to_numpy())
    return pd.Series({
        "start": line.intercept_,
        "rate": line.coef_[0],
        "scatter": np.std(course["updrs"].to_numpy() - line.predict(t)),
        "gait_rate": theilslopes(course["gait_speed"], course["month"]).slope,
    })


visits = pd.read_csv("data/parkinson_visits.csv")
grouped = visits.groupby("patient_id")
X = grouped[["month", "updrs", "gait_speed"]].apply(describe)
y = grouped["freezing_5y"].first()

Xtr, Xte, ytr, yte = train_test_split(X, y, test_size=0.35, stratify=y, random_state=19)
clf = make_pipeline(StandardScaler(), LogisticRegression()).fit(Xtr, ytr)
print(f"AUROC {roc_auc_score(yte, clf.predict_proba(Xte)[:, 1]):.4f}")
