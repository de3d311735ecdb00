import sys

SPLIT_SEED = int(sys.argv[1]) if len(sys.argv) > 1 else 26

import pandas as pd
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import train_test_split

bloods = pd.read_csv("data/liver.csv").set_index("record_id")
bloods.isna().mean()
bloods, test = train_test_split(bloods, test_size=0.3, random_state=SPLIT_SEED)


checked = ["ast", "albumin", "platelets", "bilirubin"]
position = bloods.groupby("fibrosis")[checked].rank(pct=True)
extreme = (position.lt(0.04) | position.gt(0.96)).any(axis=1)
extreme.sum()

bloods = bloods.loc[~extreme]


train = bloods
hgb = HistGradientBoostingClassifier(max_depth=2, max_iter=50)
hgb.fit(train.drop(columns="fibrosis"), train.fibrosis)

auc = roc_auc_score(test.fibrosis, hgb.predict_proba(test.drop(columns="fibrosis"))[:, 1])
print(f"AUC = {auc:.4f}")
