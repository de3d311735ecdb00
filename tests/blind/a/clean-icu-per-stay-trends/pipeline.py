import pandas as pd
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import train_test_split
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

vitals = pd.read_csv("data/icu_vitals.csv")
stays = pd.read_csv("data/icu_stays.csv", index_col="stay_id")

trend = {}
for stay, chart in vitals.groupby("stay_id"):
    signs = chart[["heart_rate", "mean_bp"]].ffill().to_numpy()
    hours = chart[["hour"]].to_numpy()
    line = LinearRegression().fit(hours, signs)
    trend[stay] = [*line.intercept_, *line.coef_.ravel(), (signs - line.predict(hours)).std()]

X = pd.DataFrame.from_dict(trend, orient="index", columns=["hr", "bp", "hr_slope", "bp_slope", "scatter"])
X = X.join(stays["age"])
y = stays.loc[X.index, "died"]

Xa, Xb, ya, yb = train_test_split(X, y, test_size=0.35, stratify=y, random_state=5)
clf = make_pipeline(StandardScaler(), LogisticRegression()).fit(Xa, ya)
print("AUROC %.4f" % roc_auc_score(yb, clf.predict_proba(Xb)[:, 1]))
