import pandas as pd
from sklearn.ensemble import RandomForestRegressor
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import train_test_split

PATHOLOGY = ["tumour_mm", "grade", "ki67", "er_positive"]
CLINICAL = ["age", "nodes", "ca153", "path_index"]

bc = pd.read_csv("data/breast_cohort.csv")

grader = RandomForestRegressor(60, min_samples_leaf=6, random_state=1)
grader.fit(bc[PATHOLOGY], bc["recurrence"])
bc = bc.assign(path_index=lambda d: 10 * grader.predict(d[PATHOLOGY]))

dev, val = train_test_split(bc, test_size=0.3, random_state=30, stratify=bc["recurrence"])
nomogram = LogisticRegression(max_iter=1000).fit(dev[CLINICAL], dev["recurrence"])
print(dict(zip(CLINICAL, nomogram.coef_[0].round(2).tolist())))
print("Nomogram AUC = %.4f" % roc_auc_score(val["recurrence"], nomogram.predict_proba(val[CLINICAL])[:, 1]))
