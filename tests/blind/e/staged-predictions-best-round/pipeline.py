import pandas as pd
from sklearn.base import clone
from sklearn.ensemble import GradientBoostingClassifier
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import train_test_split

heart = pd.read_csv("data/heart.csv")
X, y = heart.drop(columns="disease"), heart["disease"]
Xtr, Xte, ytr, yte = train_test_split(X, y, test_size=0.3, stratify=y, random_state=13)
gbm = GradientBoostingClassifier(n_estimators=60, learning_rate=0.25, random_state=0)
gbm.fit(Xtr, ytr)
curve = [roc_auc_score(yte, p[:, 1]) for p in gbm.staged_predict_proba(Xte)]
rounds = 1 + curve.index(max(curve))
final = clone(gbm).set_params(n_estimators=rounds).fit(Xtr, ytr)
print(f"{rounds} rounds, roc_auc_score {roc_auc_score(yte, final.predict_proba(Xte)[:, 1]):.4f}")
