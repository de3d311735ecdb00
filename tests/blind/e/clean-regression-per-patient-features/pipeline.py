import pandas as pd
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import StratifiedKFold, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

patients = pd.read_csv("data/patients.csv").set_index("patient_id")
vitals = pd.read_csv("data/vitals.csv")
rows = {}
for pid, own in vitals.groupby("patient_id"):
    line = LinearRegression().fit(own[["hour"]].to_numpy(), own["resp"].to_numpy())
    rows[pid] = [line.intercept_, line.coef_[0], own["hr"].mean()]
X = pd.DataFrame.from_dict(rows, orient="index", columns=["start", "slope", "hr"])
folds = StratifiedKFold(5, shuffle=True, random_state=1)
aucs = cross_val_score(make_pipeline(SimpleImputer(), StandardScaler(), LogisticRegression()), X, patients.loc[X.index, "died"], cv=folds, scoring="roc_auc")
print(f"mean roc_auc_score {aucs.mean():.4f}")
