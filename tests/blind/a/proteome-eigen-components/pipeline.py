"""Response to therapy from the leading axes of the plasma proteome."""
import numpy as np
import pandas as pd
from scipy.linalg import eigh
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.model_selection import StratifiedShuffleSplit, cross_validate

K = 25

panel = pd.read_csv("data/proteomics.csv").set_index("sample_id")
M = panel.filter(like="prot_").to_numpy()
p = M.shape[1]

_, axes = eigh(np.cov(M, rowvar=False), subset_by_index=[p - K, p - 1])
scores = np.einsum("sp,pk->sk", M, axes)

cv = StratifiedShuffleSplit(6, test_size=0.25, random_state=14)
res = cross_validate(LinearDiscriminantAnalysis(), scores, panel.responder, cv=cv, scoring="roc_auc")
print(f"AUC over splits: {res['test_score'].mean():.4f}")
