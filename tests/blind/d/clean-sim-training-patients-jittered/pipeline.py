import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import train_test_split
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

rng = np.random.default_rng(70)
n = 400
attack = rng.binomial(1, 0.2, n)
peak_flow = rng.normal(420, 50, (n, 1)) - np.outer(attack, np.linspace(10, 35, 14)) + rng.normal(0, 25, (n, 14))
X_train, X_test, y_train, y_test = train_test_split(peak_flow, attack, test_size=0.33, stratify=attack, random_state=1)
extra = np.repeat(X_train[y_train == 1], 2, axis=0)
X_train = np.concatenate([X_train, extra + rng.normal(0, 5, extra.shape)])
y_train = np.concatenate([y_train, np.ones(len(extra), int)])
X_train, X_test = (np.c_[a.mean(1), a[:, -4:].mean(1) - a[:, :4].mean(1)] for a in (X_train, X_test))
est = make_pipeline(StandardScaler(), LogisticRegression())
est.fit(X_train, y_train)
risk = est.predict_proba(X_test)[:, 1]
print(f"held-out roc_auc_score: {roc_auc_score(y_test, risk):.4f}")
