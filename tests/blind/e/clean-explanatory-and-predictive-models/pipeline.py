import numpy as np
import pandas as pd
import statsmodels.api as sm
from sklearn.ensemble import RandomForestClassifier
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import train_test_split

heart = pd.read_csv("data/heart.csv")
X, y = heart.drop(columns="disease"), heart["disease"]
odds = np.exp(sm.Logit(y, sm.add_constant((X - X.mean()) / X.std())).fit(disp=0).params)
print(odds.round(2).sort_values())
X_train, X_test, y_train, y_test = train_test_split(X, y, test_size=0.33, stratify=y, random_state=1)
est = RandomForestClassifier(n_estimators=40, random_state=0)
est.fit(X_train, y_train)
risk = est.predict_proba(X_test)[:, 1]
print(f"held-out roc_auc_score: {roc_auc_score(y_test, risk):.4f}")
