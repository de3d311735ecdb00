import pandas as pd
from sklearn.decomposition import PCA
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import train_test_split
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

heart = pd.read_csv("data/heart.csv")
X, y = heart.drop(columns="disease"), heart["disease"]
Xtr, Xte, ytr, yte = train_test_split(X, y, test_size=0.25, stratify=y, random_state=1)
reduce = make_pipeline(StandardScaler(), PCA(4))
Xtr, Xte = (reduce.fit_transform(part) for part in (Xtr, Xte))
clf = LogisticRegression().fit(Xtr, ytr)
print("AUROC", round(roc_auc_score(yte, clf.predict_proba(Xte)[:, 1]), 4))
