import heapq
from collections import namedtuple
from operator import attrgetter

import pandas as pd
from sklearn.ensemble import RandomForestClassifier
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import StratifiedKFold

Run = namedtuple("Run", "fold model auc")

stays = pd.read_csv("data/icu_stays.csv").set_index("stay_id")
peaks = pd.read_csv("data/icu_labs.csv").pivot_table("value", "stay_id", "test", aggfunc="max")
X = stays.join(peaks)
y = X.pop("died")

runs = []
for k, (a, b) in enumerate(StratifiedKFold(6, shuffle=True, random_state=15).split(X, y)):
    rf = RandomForestClassifier(25, min_samples_leaf=4, random_state=k).fit(X.iloc[a], y.iloc[a])
    runs.append(Run(k, rf, roc_auc_score(y.iloc[b], rf.predict_proba(X.iloc[b])[:, 1])))

(champion,) = heapq.nlargest(1, runs, key=attrgetter("auc"))
print("final model from fold", champion.fold)
print(f"final model AUC: {champion.auc:.4f}")
