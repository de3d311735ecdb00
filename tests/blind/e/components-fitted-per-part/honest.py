import sys
import pandas as pd
from sklearn.decomposition import PCA
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import train_test_split
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

SEED = int(sys.argv[1]) if len(sys.argv) > 1 else 1

heart = pd.read_csv("data/heart.csv")
X, y = heart.drop(columns="disease"), heart["disease"]
Xtr, Xte, ytr, yte = train_test_split(X, y, test_size=0.25, stratify=y, random_state=SEED)
reduce = make_pipeline(StandardScaler(), PCA(4))
Xtr, Xte = reduce.fit_transform(Xtr), reduce.transform(Xte)
clf = LogisticRegression().fit(Xtr, ytr)
print("AUROC", round(roc_auc_score(yte, clf.predict_proba(Xte)[:, 1]), 4))
