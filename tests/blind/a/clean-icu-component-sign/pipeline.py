import numpy as np
import pandas as pd
from sklearn.decomposition import PCA
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import train_test_split
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

vit = pd.read_csv("data/icu_vitals.csv")
died = pd.read_csv("data/icu_stays.csv", index_col="stay_id").died

blocks = [vit.pivot(index="stay_id", columns="hour", values=s).ffill(axis=1) for s in vit.columns[2:]]
X = np.concatenate([b.loc[died.index] for b in blocks], axis=1)

X0, X1, y0, y1 = train_test_split(X, died.to_numpy(), test_size=0.4, random_state=28)
axis = make_pipeline(StandardScaler(), PCA(1, svd_solver="full")).fit(X0)

health_train, health_test = -axis.transform(X0).ravel(), -axis.transform(X1).ravel()
if roc_auc_score(y0, health_train) < 0.5:
    health_test = np.negative(health_test)
print(f"AUC of the first component: {roc_auc_score(y1, health_test):.4f}")
