import sys

SPLIT_SEED = int(sys.argv[1]) if len(sys.argv) > 1 else 16

import numpy as np
import pandas as pd
from sklearn.impute import KNNImputer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import accuracy_score, recall_score, roc_curve
from sklearn.model_selection import train_test_split
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler


def operating_point(truth, score):
    fpr, tpr, cuts = roc_curve(truth, score)
    return cuts[np.hypot(fpr, 1 - tpr).argmin()]


def performance(truth, score, cut=None):
    if cut is None:
        cut = operating_point(truth, score)
    positive = (score >= cut).astype(int)
    return {
        "cut-off": cut,
        "sensitivity": recall_score(truth, positive),
        "specificity": recall_score(truth, positive, pos_label=0),
        "accuracy": accuracy_score(truth, positive),
    }


d = pd.read_csv("data/liver.csv").drop(columns="record_id")
dev, ext = train_test_split(d, test_size=0.25, stratify=d.fibrosis, random_state=SPLIT_SEED)
cols = d.columns.drop("fibrosis")

pipe = make_pipeline(StandardScaler(), KNNImputer(), LogisticRegression()).fit(dev[cols], dev.fibrosis)
p = pipe.predict_proba(ext[cols])[:, 1]

summary = performance(ext.fibrosis, p, operating_point(dev.fibrosis, pipe.predict_proba(dev[cols])[:, 1]))
for key, value in summary.items():
    print(f"{key:12s}{value:.4f}")
