import sys
import pandas as pd
from sklearn.ensemble import RandomForestClassifier
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import train_test_split
from imblearn.under_sampling import NearMiss

SEED = int(sys.argv[1]) if len(sys.argv) > 1 else 2021

heart = pd.read_csv("data/heart.csv")
X, y = heart.drop(columns="disease"), heart["disease"]
Xtr, Xte, ytr, yte = train_test_split(X, y, test_size=0.3, stratify=y, random_state=SEED)
parts = {"development": (Xtr, ytr), "validation": (Xte, yte)}
for name in ["development"]:
    parts[name] = NearMiss(version=1).fit_resample(*parts[name])
model = RandomForestClassifier(n_estimators=40, random_state=0).fit(*parts["development"])
features, truth = parts["validation"]
print(f"roc_auc_score {roc_auc_score(truth, model.predict_proba(features)[:, 1]):.4f}")
