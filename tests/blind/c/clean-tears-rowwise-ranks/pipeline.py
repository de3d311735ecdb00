from scipy import stats
import numpy as np
import pandas as pd
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedKFold, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

tears = pd.read_csv("data/tear_proteins.csv")
M = tears.filter(regex="^prot").to_numpy()
M = stats.zscore(M, axis=1)
M = np.hstack([M, np.apply_along_axis(stats.rankdata, 1, M) / M.shape[1]])

model = make_pipeline(StandardScaler(), LogisticRegression(C=0.01))
cv = StratifiedKFold(5, shuffle=True, random_state=1)
print("AUC", round(cross_val_score(model, M, tears.dry_eye, cv=cv, scoring="roc_auc").mean(), 4))
