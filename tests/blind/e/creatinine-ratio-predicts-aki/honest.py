import sys
import pandas as pd
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import train_test_split
from sklearn.tree import DecisionTreeClassifier

SEED = int(sys.argv[1]) if len(sys.argv) > 1 else 7

kidney = pd.read_csv("data/kidney.csv")
X = kidney[["age", "contrast_ml", "sbp"]]
X_fit, X_hold, y_fit, y_hold = train_test_split(X, kidney["aki"], test_size=0.33, stratify=kidney["aki"], random_state=SEED)
tree = DecisionTreeClassifier(max_depth=3, random_state=0).fit(X_fit, y_fit)
print("roc_auc_score", round(roc_auc_score(y_hold, tree.predict_proba(X_hold)[:, 1]), 4))
