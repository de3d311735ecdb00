import numpy as np
import pandas as pd
from scipy import linalg
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import train_test_split
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

patients = pd.read_csv("data/patients.csv").set_index("patient_id")
vitals = pd.read_csv("data/vitals.csv").sort_values(["patient_id", "hour"])
_, starts = np.unique(vitals["patient_id"], return_index=True)
features = []
for block in np.split(vitals[["hour", "resp"]].to_numpy(float), starts[1:]):
    i, j = np.triu_indices(len(block), 1)
    slope = np.median((block[j, 1] - block[i, 1]) / (block[j, 0] - block[i, 0]))
    features.append([slope, np.median(block[:, 1]), linalg.svdvals(block - block.mean(0))[-1]])
train_x, test_x, train_y, test_y = train_test_split(np.array(features), patients.sort_index()["died"], test_size=0.25, stratify=patients.sort_index()["died"], random_state=0)
clf = make_pipeline(StandardScaler(), LogisticRegression()).fit(train_x, train_y)
print("AUROC", round(roc_auc_score(test_y, clf.predict_proba(test_x)[:, 1]), 4))
