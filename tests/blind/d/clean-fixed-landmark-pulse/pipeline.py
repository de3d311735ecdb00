import pandas as pd
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import StratifiedKFold, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

obs = pd.read_csv("data/ward_obs.csv").merge(pd.read_csv("data/ward_stays.csv"), on="patient_id")
print(obs.groupby("arrest").pulse.mean())
first_day = obs[obs.hour < 24]
study = first_day.groupby("patient_id").agg(mean=("pulse", "mean"), peak=("pulse", "max"), age=("age", "first"), arrest=("arrest", "max"))
folds = StratifiedKFold(5, shuffle=True, random_state=2021)
aucs = cross_val_score(make_pipeline(StandardScaler(), LogisticRegression()), study.drop(columns="arrest"), study["arrest"], cv=folds, scoring="roc_auc")
print(f"mean roc_auc_score {aucs.mean():.4f}")
