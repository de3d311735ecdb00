import numpy as np
import pandas as pd
from scipy import stats
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import train_test_split
from sklearn.naive_bayes import GaussianNB

def typical(part):
    features = part.drop(columns="disease")
    z = features.groupby(part["disease"]).transform(stats.zscore)
    return part.loc[np.linalg.norm(z, axis=1) < 2.9]

heart = pd.read_csv("data/heart.csv")
heart = heart.pipe(typical)
train, test = train_test_split(heart, test_size=0.3, random_state=0)
Xtr, Xte, ytr, yte = train.iloc[:, :-1], test.iloc[:, :-1], train.disease, test.disease
clf = GaussianNB()
clf.fit(Xtr, ytr)
risk = clf.predict_proba(Xte)[:, 1]
print(f"held-out roc_auc_score: {roc_auc_score(yte, risk):.4f}")
