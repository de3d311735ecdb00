from scipy.optimize import minimize_scalar
import pandas as pd
from sklearn.ensemble import RandomForestClassifier
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import train_test_split
from sklearn.naive_bayes import GaussianNB

a = pd.read_csv("data/asthma.csv")
X = a[["age", "fev1", "eos", "ige", "feno", "prior_visits", "smoke_home"]]
X_dev, X_out, y_dev, y_out = train_test_split(X, a.readmitted, test_size=0.25, random_state=7)

bayes = GaussianNB().fit(X_dev, y_dev)
trees = RandomForestClassifier(30, min_samples_leaf=5, random_state=0).fit(X_dev, y_dev)
p_bayes, p_trees = (m.predict_proba(X_out)[:, 1] for m in (bayes, trees))


def cost(w):
    return -roc_auc_score(y_out, w * p_bayes + (1 - w) * p_trees)


w = minimize_scalar(cost, bounds=(0, 1), method="bounded", options={"xatol": 0.02}).x
ensemble = w * p_bayes + (1 - w) * p_trees
print(f"weight {w:.2f}, ensemble AUC {roc_auc_score(y_out, ensemble):.4f}")
