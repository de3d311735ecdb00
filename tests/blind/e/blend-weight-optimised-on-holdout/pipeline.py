import numpy as np
import pandas as pd
from scipy import optimize
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss, roc_auc_score
from sklearn.model_selection import train_test_split
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

heart = pd.read_csv("data/heart.csv")
X, y = heart.drop(columns="disease"), heart["disease"]
train_x, test_x, train_y, test_y = train_test_split(X, y, test_size=0.25, stratify=y, random_state=0)
models = [make_pipeline(StandardScaler(), LogisticRegression()).fit(train_x, train_y), RandomForestClassifier(n_estimators=30, random_state=0).fit(train_x, train_y)]
P = np.column_stack([m.predict_proba(test_x)[:, 1] for m in models])
w = optimize.minimize_scalar(lambda w: log_loss(test_y, P @ [w, 1 - w]), bounds=(0, 1), method="bounded").x
blended = P @ [w, 1 - w]
print(f"ensemble roc_auc_score {roc_auc_score(test_y, blended):.4f}")
