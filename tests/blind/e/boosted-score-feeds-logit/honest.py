import sys
import pandas as pd
from sklearn.ensemble import GradientBoostingClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import train_test_split
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

SEED = int(sys.argv[1]) if len(sys.argv) > 1 else 42

heart = pd.read_csv("data/heart.csv")
X, y = heart.drop(columns="disease"), heart["disease"]
train, test = train_test_split(X.index, test_size=0.3, stratify=y, random_state=SEED)
ecg = ["max_hr", "st_dep", "sbp"]
first = GradientBoostingClassifier(n_estimators=60, random_state=0).fit(X.loc[train, ecg], y[train])
stage2 = X.drop(columns=ecg).assign(exercise_score=first.decision_function(X[ecg]))
Xtr, Xte, ytr, yte = stage2.loc[train], stage2.loc[test], y[train], y[test]
est = make_pipeline(StandardScaler(), LogisticRegression()).fit(Xtr, ytr)
print("AUROC", round(roc_auc_score(yte, est.predict_proba(Xte)[:, 1]), 4))
