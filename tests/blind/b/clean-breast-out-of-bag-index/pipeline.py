import pandas as pd
from sklearn.ensemble import RandomForestRegressor
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import train_test_split

slide = ["tumour_mm", "grade", "ki67", "er_positive"]
clinic = ["age", "nodes", "ca153", "slide_score"]

bc = pd.read_csv("data/breast_cohort.csv", index_col="patient_id")
dev, val = train_test_split(bc.index.tolist(), test_size=0.3, random_state=30, stratify=bc.recurrence)

forest = RandomForestRegressor(80, min_samples_leaf=8, oob_score=True, random_state=1)
forest.fit(bc.loc[dev, slide], bc.loc[dev, "recurrence"])
in_dev = pd.Series(forest.oob_prediction_, index=dev)
in_val = pd.Series(forest.predict(bc.loc[val, slide]), index=val)
bc["slide_score"] = 10 * in_dev.combine_first(in_val)

top = LogisticRegression(max_iter=1000).fit(bc.loc[dev, clinic], bc.loc[dev, "recurrence"])
print("AUC %.4f" % roc_auc_score(bc.loc[val, "recurrence"], top.predict_proba(bc.loc[val, clinic])[:, 1]))
