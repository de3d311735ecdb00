import sys
import pandas as pd
from sklearn.ensemble import ExtraTreesClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

SEED = int(sys.argv[1]) if len(sys.argv) > 1 else 13

expr = pd.read_csv("data/genes.csv")
y = expr.pop("response")
train = expr.sample(frac=0.65, random_state=SEED).index
test = expr.index.difference(train)

scout = ExtraTreesClassifier(60, max_depth=3, random_state=0).fit(expr.loc[train], y[train])

signature = [g for _, g in sorted(zip(scout.feature_importances_, expr.columns), reverse=True)[:12]]

Xtr, Xte, ytr, yte = expr.loc[train, signature], expr.loc[test, signature], y[train], y[test]
est = make_pipeline(StandardScaler(), LogisticRegression()).fit(Xtr, ytr)
print("AUROC", round(roc_auc_score(yte, est.predict_proba(Xte)[:, 1]), 4))
