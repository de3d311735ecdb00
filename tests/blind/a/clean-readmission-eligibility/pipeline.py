import pandas as pd
from sklearn.compose import make_column_selector, make_column_transformer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import KFold, train_test_split
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import SplineTransformer, TargetEncoder

df = pd.read_csv("data/discharges.csv")
outlier = ~df.sodium.between(130, 146) | df.los_days.gt(14) | df.age.lt(45)
print("excluded, by outcome:", outlier.groupby(df.readmitted).sum().to_dict())
df = df.mask(outlier, axis=0).dropna(how="all").astype({"readmitted": int})
print("bed days after discharge:", df.groupby("readmitted").bed_days_next_30d.mean().round(1).to_dict())

train, test = train_test_split(df, test_size=0.3, stratify=df.readmitted, random_state=32)
prep = make_column_transformer(
    (SplineTransformer(n_knots=3, degree=2), ["haemoglobin", "sodium", "los_days"]),
    ("passthrough", make_column_selector("prior_|charlson")),
    (TargetEncoder(target_type="binary", cv=KFold(5)), ["ward"]),
)
model = make_pipeline(prep, LogisticRegression(max_iter=500)).fit(train, train.readmitted)
print("AUROC: %.4f" % roc_auc_score(test.readmitted, model.predict_proba(test)[:, 1]))
