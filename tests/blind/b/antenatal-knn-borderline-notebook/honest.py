import sys
from functools import reduce

import pandas as pd
from imblearn.over_sampling import BorderlineSMOTE
from sklearn.ensemble import RandomForestClassifier
from sklearn.impute import KNNImputer
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import StratifiedShuffleSplit

SPLIT_SEED = int(sys.argv[1]) if len(sys.argv) > 1 else 8

screen = pd.read_csv("data/antenatal_screening.csv", index_col="mother_id")
outcome = screen.pop("preeclampsia").to_numpy()
screen.isna().mean().round(2)

imputer = KNNImputer(n_neighbors=7)
def complete(pair):
    return imputer.fit_transform(pair[0]), pair[1]

def balance(pair):
    return BorderlineSMOTE(random_state=2).fit_resample(*pair)

X, y = screen.to_numpy(), outcome
X.shape

(a, b), = StratifiedShuffleSplit(1, test_size=0.3, random_state=SPLIT_SEED).split(X, y)
forest = RandomForestClassifier(80, random_state=0).fit(*reduce(lambda pair, step: step(pair), [complete, balance], (X[a], y[a])))
print("AUROC", round(roc_auc_score(y[b], forest.predict_proba(imputer.transform(X[b]))[:, 1]), 4))
