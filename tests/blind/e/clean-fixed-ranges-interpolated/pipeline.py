import numpy as np
import pandas as pd
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import train_test_split

heart = pd.read_csv("data/heart.csv")
X, y = heart.drop(columns="disease"), heart["disease"]
ranges = {"age": (18, 100), "sbp": (80, 220), "chol": (2, 10), "max_hr": (60, 220), "st_dep": (0, 5)}
scaled = pd.DataFrame({c: np.interp(X[c], r, (-3, 3)) for c, r in ranges.items()})
scaled["bmi_band"] = np.digitize(X["bmi"], [18.5, 25, 30])
x_dev, x_val, y_dev, y_val = train_test_split(scaled, y, test_size=0.33, stratify=y, random_state=13)
est = LogisticRegression().fit(x_dev, y_dev)
print("AUROC", round(roc_auc_score(y_val, est.predict_proba(x_val)[:, 1]), 4))
