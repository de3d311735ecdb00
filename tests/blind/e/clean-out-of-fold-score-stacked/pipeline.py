import pandas as pd
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import cross_val_predict, train_test_split
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

heart = pd.read_csv("data/heart.csv")
X, y = heart.drop(columns="disease"), heart["disease"]
x_dev, x_val, y_dev, y_val = train_test_split(X, y, test_size=0.33, stratify=y, random_state=13)
first = GaussianNB()
inner = cross_val_predict(first, x_dev, y_dev, cv=5, method="predict_proba")[:, 1]
outer = first.fit(x_dev, y_dev).predict_proba(x_val)[:, 1]
x_dev, x_val = x_dev.assign(bayes=inner), x_val.assign(bayes=outer)
est = make_pipeline(StandardScaler(), LogisticRegression())
est.fit(x_dev, y_dev)
risk = est.predict_proba(x_val)[:, 1]
print(f"held-out roc_auc_score: {roc_auc_score(y_val, risk):.4f}")
