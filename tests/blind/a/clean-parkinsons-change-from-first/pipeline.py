import numpy as np
import pandas as pd
from sklearn.discriminant_analysis import QuadraticDiscriminantAnalysis
from sklearn.metrics import roc_auc_score

v = pd.read_csv("data/visits.csv").sort_values(["patient_id", "month"])
M = ["jitter", "shimmer", "hnr", "gait_speed"]

change = v[M] - v.groupby("patient_id")[M].transform("first")
X = np.hstack([v[M], change])
y = v["parkinsons"].to_numpy()

patients, which = np.unique(v["patient_id"].to_numpy(str), return_inverse=True)
fold = (np.random.default_rng(13).permutation(len(patients)) % 5)[which]

aucs = []
for k in range(5):
    qda = QuadraticDiscriminantAnalysis(reg_param=0.001).fit(X[fold != k], y[fold != k])
    aucs.append(roc_auc_score(y[fold == k], qda.decision_function(X[fold == k])))
print("best fold %.3f, worst fold %.3f" % (max(aucs), min(aucs)))
print("mean AUC %.4f" % np.mean(aucs))
