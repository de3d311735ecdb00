import pandas as pd
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.cluster.vq import whiten
from sklearn.linear_model import RidgeClassifierCV
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import train_test_split
from sklearn.preprocessing import StandardScaler

c = pd.read_csv("data/cardio.csv")
markers = ["age", "bmi", "sbp", "ldl", "hdl", "crp", "egfr"]

# Table 2
X = whiten(c[markers].to_numpy())
c["phenotype"] = fcluster(linkage(X, "ward"), 3, "maxclust")
print(c.groupby("phenotype")[markers + ["mace"]].mean().round(2))

# Table 3
X = c[markers + ["smoker", "diabetes"]]
X_train, X_test, y_train, y_test = train_test_split(X, c["mace"], test_size=0.3, random_state=16)
scaler = StandardScaler().fit(X_train)
ridge = RidgeClassifierCV(alphas=[1, 10, 100]).fit(scaler.transform(X_train), y_train)
print("AUC %.4f" % roc_auc_score(y_test, ridge.decision_function(scaler.transform(X_test))))
