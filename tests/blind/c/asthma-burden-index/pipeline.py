import numpy as np
import pandas as pd
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import auc, roc_curve
from sklearn.model_selection import train_test_split
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

kids = pd.read_csv("data/asthma.csv")
use = kids.filter(regex=r"_(visits|days)$")
kids["care_use"] = np.log1p(use.sum(axis="columns"))
X = kids[["age", "fev1", "eos", "feno", "smoke_home", "care_use"]]

X_tr, X_te, y_tr, y_te = train_test_split(X, kids.readmitted, stratify=kids.readmitted, random_state=11)
model = make_pipeline(StandardScaler(), LogisticRegression()).fit(X_tr, y_tr)
fpr, tpr, _ = roc_curve(y_te, model.decision_function(X_te))
print(f"AUC {auc(fpr, tpr):.4f}")
