import pandas as pd
from scipy import stats
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import RepeatedStratifiedKFold, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

df = pd.read_csv("data/proteomics.csv", index_col="sample_id")
y = df.pop("responder")

expr = df.T
expr = expr - expr.median()
X = stats.zscore(expr.rank().to_numpy(), axis=0).T

cv = RepeatedStratifiedKFold(n_splits=5, n_repeats=2, random_state=4)
auc = cross_val_score(make_pipeline(StandardScaler(), LogisticRegression(C=0.02)), X, y, cv=cv, scoring="roc_auc")
print(f"AUC {auc.mean():.4f}")
