import pandas as pd
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedKFold, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import RobustScaler

labs = pd.read_csv("data/hepatectomy_labs.csv").sort_values("hour", kind="stable")
review = pd.read_csv("data/hepatectomy_patients.csv").sort_values("review_hour", kind="stable")

for analyte, series in labs.groupby("analyte"):
    series = series.drop(columns="analyte").rename(columns={"value": analyte})
    review = pd.merge_asof(review, series, left_on="review_hour", right_on="hour", by="patient_id", tolerance=16)
    del review["hour"]

cols = ["age", "resected_pct", "cirrhosis", "bilirubin", "inr", "lactate"]
model = make_pipeline(SimpleImputer(strategy="median"), RobustScaler(), LogisticRegression())
folds = StratifiedKFold(5, shuffle=True, random_state=8)
print("mean AUC", cross_val_score(model, review[cols], review.liver_failure, cv=folds, scoring="roc_auc").mean().round(4))
