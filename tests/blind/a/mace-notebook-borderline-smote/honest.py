import sys

SPLIT_SEED = int(sys.argv[1]) if len(sys.argv) > 1 else 3

import pandas as pd
from imblearn.over_sampling import BorderlineSMOTE
from scipy.stats import median_abs_deviation
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import train_test_split
from sklearn.neighbors import KNeighborsClassifier

cohort = pd.read_csv("data/cardio.csv", index_col="patient_id")
target = cohort.pop("mace")
feats = cohort.filter(["age", "bmi", "sbp", "ldl", "hdl", "crp", "egfr"]).astype(float)
feats.describe().T
feats, X_test, target, y_test = train_test_split(feats, target, test_size=0.25, random_state=SPLIT_SEED)


X_test = X_test.sub(feats.median()).div(feats.apply(median_abs_deviation))
feats = feats.sub(feats.median()).div(feats.apply(median_abs_deviation))

feats_b, target_b = BorderlineSMOTE(kind="borderline-2", random_state=1).fit_resample(feats, target)
target_b.value_counts()


X_train, y_train = feats_b, target_b
knn = KNeighborsClassifier(9, weights="distance").fit(X_train, y_train)

print("AUC:", round(roc_auc_score(y_test, knn.predict_proba(X_test)[:, 1]), 4))
