from scipy.spatial.distance import cdist
import numpy as np
import pandas as pd
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import train_test_split

t = pd.read_csv("data/tear_proteins.csv")
profile = t.iloc[:, 2:].to_numpy()
dx = t.dry_eye.to_numpy()
fit_rows, new_rows = train_test_split(np.arange(len(t)), test_size=0.35, stratify=dx, random_state=0)

member = np.eye(2)[dx]
templates = np.linalg.lstsq(member, profile, rcond=None)[0]
likeness = np.hstack([cdist(profile, templates, m) for m in ("euclidean", "cityblock")])

model = LinearDiscriminantAnalysis().fit(likeness[fit_rows], dx[fit_rows])
print("AUC:", round(roc_auc_score(dx[new_rows], model.decision_function(likeness[new_rows])), 4))
