"""Response to therapy from the leading axes of the plasma proteome."""
import sys

SPLIT_SEED = int(sys.argv[1]) if len(sys.argv) > 1 else 14

import numpy as np
import pandas as pd
from scipy.linalg import eigh
from sklearn.decomposition import PCA
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.model_selection import StratifiedShuffleSplit, cross_validate
from sklearn.pipeline import make_pipeline

K = 25

panel = pd.read_csv("data/proteomics.csv").set_index("sample_id")
M = panel.filter(like="prot_").to_numpy()
p = M.shape[1]

cv = StratifiedShuffleSplit(6, test_size=0.25, random_state=SPLIT_SEED)
res = cross_validate(make_pipeline(PCA(K, svd_solver="full"), LinearDiscriminantAnalysis()), M, panel.responder, cv=cv, scoring="roc_auc")
print(f"AUC over splits: {res['test_score'].mean():.4f}")
