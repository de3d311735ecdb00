import sys
import numpy as np
import pandas as pd
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import accuracy_score
from sklearn.model_selection import train_test_split
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

SEED = int(sys.argv[1]) if len(sys.argv) > 1 else 13

df = pd.read_csv("data/cohort.csv")
cols = ["age", "bmi", "sbp", "creatinine", "crp", "albumin"]
train, test = train_test_split(df, test_size=0.3, random_state=SEED)

model = make_pipeline(SimpleImputer(), StandardScaler(), LogisticRegression()).fit(train[cols], train.readmitted)
test = test.assign(risk=model.predict_proba(test[cols])[:, 1])

rule_out = np.quantile(model.predict_proba(train.query("readmitted == 1")[cols])[:, 1], 0.10)

print("accuracy", round(accuracy_score(test.readmitted, test.risk.ge(rule_out)), 4))
