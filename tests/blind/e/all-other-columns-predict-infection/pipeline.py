import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import train_test_split
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

ops = np.genfromtxt("data/surgery.csv", delimiter=",", names=True)
predictors = [n for n in ops.dtype.names if n != "wound_infection"]
X = np.stack([ops[n] for n in predictors], axis=-1)
X_fit, X_hold, y_fit, y_hold = train_test_split(X, ops["wound_infection"], test_size=0.25, stratify=ops["wound_infection"], random_state=13)
model = make_pipeline(StandardScaler(), LogisticRegression()).fit(X_fit, y_fit)
print("roc_auc_score", round(roc_auc_score(y_hold, model.decision_function(X_hold)), 4))
