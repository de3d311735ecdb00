import pandas as pd
from scipy import stats
from scipy import special
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

heart = pd.read_csv("data/heart.csv")
X, y = heart.drop(columns="disease"), heart["disease"]
train = X.index.isin(X.sample(frac=0.7, random_state=7).index)
for col in ["st_dep", "glucose"]:
    X[col] = special.boxcox(X[col], stats.boxcox_normmax(X.loc[train, col], method="mle"))
X["chol"] = stats.ecdf(X.loc[train, "chol"]).cdf.evaluate(X["chol"])
X_train, X_test, y_train, y_test = X[train], X[~train], y[train], y[~train]
clf = make_pipeline(StandardScaler(), LogisticRegression())
clf.fit(X_train, y_train)
risk = clf.predict_proba(X_test)[:, 1]
print(f"held-out roc_auc_score: {roc_auc_score(y_test, risk):.4f}")
