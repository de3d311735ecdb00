import numpy as np
import pandas as pd
from sklearn.ensemble import RandomForestClassifier
from sklearn.metrics import accuracy_score, roc_curve
from sklearn.model_selection import train_test_split

a = pd.read_csv("data/asthma.csv")
X = pd.get_dummies(a[["age", "sex", "fev1", "eos", "feno", "prior_visits", "smoke_home"]], drop_first=True)
X_tr, X_te, y_tr, y_te = train_test_split(X, a.readmitted, test_size=0.3, random_state=7)

rf = RandomForestClassifier(80, min_samples_leaf=6, oob_score=True, random_state=0).fit(X_tr, y_tr)
fpr, tpr, cuts = roc_curve(y_tr, rf.oob_decision_function_[:, 1])
cut = cuts[np.nanargmax(tpr - fpr)]

alarm = np.greater_equal(rf.predict_proba(X_te)[:, 1], cut)
print(pd.crosstab(y_te, alarm))
print("accuracy at the chosen cut: %.4f" % accuracy_score(y_te, alarm))
