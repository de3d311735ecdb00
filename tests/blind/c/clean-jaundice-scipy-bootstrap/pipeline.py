from imblearn.over_sampling import BorderlineSMOTE
from scipy.stats import bootstrap
import numpy as np
import pandas as pd
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import train_test_split
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import RobustScaler

df = pd.read_csv("data/jaundice.csv").drop(columns="baby_id")
y = df.pop("phototherapy").to_numpy()
X, X_new, y, y_new = train_test_split(df, y, test_size=0.3, stratify=y, random_state=42)

prep = make_pipeline(SimpleImputer(strategy="median"), RobustScaler())
X, y = BorderlineSMOTE(random_state=0).fit_resample(prep.fit_transform(X), y)
p = LogisticRegression().fit(X, y).predict_proba(prep.transform(X_new))[:, 1]

ci = bootstrap((y_new, p), roc_auc_score, paired=True, vectorized=False, n_resamples=60, method="percentile", rng=1)
print("interval", np.round(ci.confidence_interval, 3))
print("AUC", round(roc_auc_score(y_new, p), 4))
