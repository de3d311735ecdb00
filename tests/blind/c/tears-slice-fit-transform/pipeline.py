import pandas as pd
from sklearn.decomposition import PCA
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import train_test_split
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import StandardScaler

proteome = pd.read_csv("data/tear_proteins.csv", index_col="donor")
target = proteome.pop("dry_eye")
known, unseen, y_known, y_unseen = train_test_split(proteome, target, test_size=0.35, stratify=target, random_state=1)

chain = Pipeline([("z", StandardScaler()), ("pca", PCA(20, svd_solver="full")), ("lr", LogisticRegression(C=0.1))])
chain.fit(known, y_known)

front, head = chain[:-1], chain[-1]
embedding = front.fit_transform(unseen)
print("embedding", embedding.shape)
print("AUC", round(roc_auc_score(y_unseen, head.decision_function(embedding)), 4))
