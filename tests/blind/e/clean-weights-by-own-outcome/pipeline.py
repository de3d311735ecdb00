import pandas as pd
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import train_test_split

df = pd.read_csv("data/cohort.csv")
cols = ["age", "bmi", "sbp", "creatinine", "crp", "albumin"]
df["weight"] = df.apply(lambda r: 2.5 if r["readmitted"] == 1 else 1.0, axis=1)
train, test = train_test_split(df, test_size=0.3, random_state=13)
model = HistGradientBoostingClassifier(max_iter=40, max_depth=2).fit(train[cols], train.readmitted, sample_weight=train.weight)
print("roc_auc_score", round(roc_auc_score(test.readmitted, model.predict_proba(test[cols])[:, 1]), 4))
