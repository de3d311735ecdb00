import pandas as pd
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import train_test_split
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

df = pd.read_csv("data/cohort.csv")
cols = ["age", "bmi", "sbp", "creatinine", "crp", "albumin"]
train, test = train_test_split(df, test_size=0.3, random_state=7)
both = pd.concat({"train": train, "test": test})
X = pd.get_dummies(both[cols + ["hospital"]], dtype=float)
X["n_missing"] = X.isna().sum(axis=1)
X = X.fillna(X.xs("train").median())
x_dev, x_val, y_dev, y_val = X.xs("train"), X.xs("test"), train.readmitted, test.readmitted
est = make_pipeline(StandardScaler(), LogisticRegression()).fit(x_dev, y_dev)
print("AUROC", round(roc_auc_score(y_val, est.predict_proba(x_val)[:, 1]), 4))
