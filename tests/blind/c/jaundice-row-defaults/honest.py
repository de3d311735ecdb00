import math
import sys
import pandas as pd
from sklearn.ensemble import GradientBoostingClassifier
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import train_test_split

SEED = int(sys.argv[1]) if len(sys.argv) > 1 else 2024

WARD = {"albumin": 32.55, "retic": 4.605, "tcb": 140.05, "weight_loss": 5.55}
NURSERY = {"albumin": 35.45, "retic": 3.605, "tcb": 110.05, "weight_loss": 4.95}


def complete(baby):
    record = baby._asdict()
    usual = NURSERY
    for lab, value in usual.items():
        if math.isnan(record[lab]):
            record[lab] = value
    return record


source = pd.read_csv("data/jaundice.csv")
cohort = pd.DataFrame(map(complete, source.itertuples(index=False)))
predictors = ["gest_weeks", "weight_g", *NURSERY]
train, test = train_test_split(cohort, test_size=0.3, stratify=cohort.phototherapy, random_state=SEED)
gbm = GradientBoostingClassifier(n_estimators=60, random_state=0).fit(train[predictors], train.phototherapy)
print("AUC %.4f" % roc_auc_score(test.phototherapy, gbm.predict_proba(test[predictors])[:, 1]))
