import numpy as np
import pandas as pd
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedShuffleSplit, cross_val_score

from reference import RANGES, to_unit

women = pd.read_csv("data/antenatal_screening.csv")
women = women[women["age"].between(18, 45)]

X = np.column_stack([to_unit(women[name], name) for name in RANGES])
X = np.hstack([X, women[["nulliparous"]], women[["plgf"]].isna()])

splits = StratifiedShuffleSplit(8, test_size=0.25, random_state=15)
auc = cross_val_score(LogisticRegression(C=5), X, women["preeclampsia"], cv=splits, scoring="roc_auc")
print(f"AUROC {auc.mean():.4f}")
