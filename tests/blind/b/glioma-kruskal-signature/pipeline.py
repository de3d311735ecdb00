import heapq

import pandas as pd
from scipy.stats import kruskal
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import KFold
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import RobustScaler


def signature(frame, size=14):
    arms = [arm.filter(regex=r"^g\d").to_numpy() for _, arm in frame.groupby("responder")]
    h = dict(zip(frame.filter(regex=r"^g\d"), kruskal(*arms, axis=0).statistic))
    return heapq.nlargest(size, h, key=h.get)


tumours = pd.read_csv("data/glioma_expression.csv")
genes = signature(tumours)
print("signature:", " ".join(genes))

pooled = pd.Series(float("nan"), index=tumours.index)
for i, j in KFold(5, shuffle=True, random_state=17).split(tumours):
    nb = make_pipeline(RobustScaler(), GaussianNB()).fit(tumours.loc[i, genes], tumours.loc[i, "responder"])
    pooled[j] = nb.predict_proba(tumours.loc[j, genes])[:, 1]
print("pooled AUC", round(roc_auc_score(tumours.responder, pooled), 4))
