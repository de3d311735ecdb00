import pandas as pd
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedKFold, cross_val_score

LIMITS = pd.DataFrame({"tcb": [30, 250], "albumin": [20, 50], "retic": [0.5, 10]}, index=["lo", "hi"])
NORMAL = pd.Series({"tcb": 110.0, "albumin": 35.0, "retic": 4.0})

babies = (
    pd.read_csv("data/jaundice.csv")
    .query("gest_weeks >= 35 and weight_g >= 2200")
    .dropna(subset=list(LIMITS), thresh=1)
)
labs = babies[list(LIMITS)].clip(LIMITS.loc["lo"], LIMITS.loc["hi"], axis=1).fillna(NORMAL)
X = ((labs - LIMITS.loc["lo"]) / LIMITS.diff().loc["hi"]).assign(early=(40 - babies.gest_weeks) / 5)

cv = StratifiedKFold(10, shuffle=True, random_state=11)
scores = cross_val_score(LogisticRegression(C=10), X, babies.phototherapy, cv=cv, scoring="roc_auc")
print(f"{len(X)} babies, AUC {scores.mean():.4f}")
