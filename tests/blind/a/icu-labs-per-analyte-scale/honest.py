import sys

SPLIT_SEED = int(sys.argv[1]) if len(sys.argv) > 1 else 6

import numpy as np
import pandas as pd
from scipy.stats import iqr
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score

labs = pd.read_csv("data/icu_labs.csv")
stays = pd.read_csv("data/icu_stays.csv", index_col="stay_id")
held = stays.sample(frac=0.3, random_state=SPLIT_SEED).index

by_test = labs["value"].mask(labs.stay_id.isin(held)).groupby(labs["test"])
labs["level"] = (labs["value"] - by_test.transform("median")) / by_test.transform(iqr, nan_policy="omit")

wide = labs.sort_values("hour").groupby(["stay_id", "test"])["level"].agg(["first", "last"]).unstack()
wide.columns = wide.columns.map("_".join)
wide = wide.join(stays[["ventilated", "died"]])

test, train = wide.loc[held], wide.drop(index=held)
lr = LogisticRegression(C=0.5).fit(train.drop(columns="died"), train["died"])
risk = lr.decision_function(test.drop(columns="died"))
print("ICU mortality AUROC", np.round(roc_auc_score(test["died"], risk), 4))
