import sys
import numpy as np
import pandas as pd
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import train_test_split
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

SEED = int(sys.argv[1]) if len(sys.argv) > 1 else 7

df = pd.read_csv("data/cohort.csv")
cols = ["age", "bmi", "sbp", "creatinine", "crp", "albumin"]
rng = np.random.default_rng(0)
train, test = train_test_split(df.index, test_size=0.3, random_state=SEED)
observed = df.copy()
for col in ["bmi", "crp", "albumin"]:
    for i in df.index[df[col].isna()]:
        donors = observed[col][train].dropna()
        df.at[i, col] = rng.choice(donors, 5).mean()
X_train, X_test, y_train, y_test = df.loc[train, cols], df.loc[test, cols], df.readmitted[train], df.readmitted[test]
model = make_pipeline(StandardScaler(), LogisticRegression()).fit(X_train, y_train)
print("AUROC", round(roc_auc_score(y_test, model.predict_proba(X_test)[:, 1]), 4))
