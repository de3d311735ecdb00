import pandas as pd
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import train_test_split
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

kidney = pd.read_csv("data/kidney.csv")
y = kidney.eval("creat_peak_72h >= 1.5 * creat_baseline").astype(int)
X = kidney.filter(regex="^(?!aki|creat_peak)")
Xtr, Xte, ytr, yte = train_test_split(X, y, test_size=0.25, stratify=y, random_state=2021)
clf = make_pipeline(StandardScaler(), LogisticRegression())
clf.fit(Xtr, ytr)
risk = clf.predict_proba(Xte)[:, 1]
print(f"held-out roc_auc_score: {roc_auc_score(yte, risk):.4f}")
