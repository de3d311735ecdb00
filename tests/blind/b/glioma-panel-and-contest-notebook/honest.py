import sys
import pandas as pd
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import cross_val_score, train_test_split
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.tree import DecisionTreeClassifier

SPLIT_SEED = int(sys.argv[1]) if len(sys.argv) > 1 else 6

df = pd.read_csv("data/glioma_expression.csv", index_col=0)
target = df.pop("responder")

df.shape

Xa, Xb, ya, yb = train_test_split(df, target, test_size=0.35, stratify=target, random_state=SPLIT_SEED)
panel = Xa.corrwith(ya, method="spearman").pow(2).loc[lambda s: s > 0.015].index
Xa, Xb = Xa[panel], Xb[panel]

zoo = {
    "tree": DecisionTreeClassifier(max_depth=3, random_state=0),
    "logistic": LogisticRegression(max_iter=500),
    "bayes": GaussianNB(),
    "neighbours": KNeighborsClassifier(11),
}
board = pd.Series({name: cross_val_score(m, Xa, ya, scoring="roc_auc").mean() for name, m in zoo.items()})

winner = board.idxmax()
print(f"{winner}: test AUC {roc_auc_score(yb, zoo[winner].fit(Xa, ya).predict_proba(Xb)[:, 1]):.4f}")
