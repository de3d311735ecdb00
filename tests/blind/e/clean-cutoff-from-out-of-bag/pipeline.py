import numpy as np
import pandas as pd
from sklearn.ensemble import RandomForestClassifier
from sklearn.metrics import accuracy_score, roc_curve
from sklearn.model_selection import train_test_split

heart = pd.read_csv("data/heart.csv")
X, y = heart.drop(columns="disease"), heart["disease"]
x_dev, x_val, y_dev, y_val = train_test_split(X, y, test_size=0.33, stratify=y, random_state=13)
forest = RandomForestClassifier(60, min_samples_leaf=5, oob_score=True, random_state=0).fit(x_dev, y_dev)
fpr, tpr, cuts = roc_curve(y_dev, forest.oob_decision_function_[:, 1])
cut = cuts[np.hypot(fpr, 1 - tpr).argmin()]
p = forest.predict_proba(x_val)[:, 1]
fpr, tpr, _ = roc_curve(y_val, p)
print("area", np.trapezoid(tpr, fpr))
print("accuracy", round(accuracy_score(y_val, p >= cut), 4))
