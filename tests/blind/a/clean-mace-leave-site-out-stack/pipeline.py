import numpy as np
import pandas as pd
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import cross_val_predict
from sklearn.neighbors import KNeighborsClassifier
from sklearn.preprocessing import StandardScaler

c = pd.read_csv("data/cardio.csv").set_index(["site", "patient_id"]).sort_index()
V = ["age", "smoker", "diabetes", "sbp", "ldl", "crp", "egfr"]
scaler = StandardScaler()
learners = [LogisticRegression(), KNeighborsClassifier(25)]

result = {}
for site in c.index.unique("site"):
    away, home = c.xs(site, level="site"), c.drop(site, level="site")
    H = scaler.fit_transform(home[V])
    A = scaler.transform(away[V])
    level_one = np.transpose([cross_val_predict(m, H, home.mace, cv=3, method="predict_proba")[:, 1] for m in learners])
    blender = LogisticRegression().fit(level_one, home.mace)
    outside = np.transpose([m.fit(H, home.mace).predict_proba(A)[:, 1] for m in learners])
    result[site] = roc_auc_score(away.mace, blender.predict_proba(outside)[:, 1])
    print(f"{site}: {result[site]:.3f}")
print(f"mean over sites: {np.mean(list(result.values())):.4f}")
