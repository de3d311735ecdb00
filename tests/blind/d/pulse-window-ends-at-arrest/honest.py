import sys
import pandas as pd
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import StratifiedKFold, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

SEED = int(sys.argv[1]) if len(sys.argv) > 1 else 42

stays = pd.read_csv("data/ward_stays.csv")
obs = pd.read_csv("data/ward_obs.csv").merge(stays, on="patient_id")
obs["anchor"] = 24
recent = obs[(obs.hour < obs.anchor) & (obs.hour >= obs.anchor - 24)]
summary = recent.groupby("patient_id").pulse.agg(["mean", "last", "std"])
study = stays.join(summary, on="patient_id")
folds = StratifiedKFold(5, shuffle=True, random_state=SEED)
aucs = cross_val_score(make_pipeline(SimpleImputer(), StandardScaler(), LogisticRegression()), study[["age", "mean", "last", "std"]], study["arrest"], cv=folds, scoring="roc_auc")
print(f"mean roc_auc_score {aucs.mean():.4f}")
