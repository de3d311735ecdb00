import sys
import numpy as np
from scipy import linalg
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.model_selection import StratifiedKFold, cross_validate
from sklearn.decomposition import PCA
from sklearn.pipeline import make_pipeline

SPLIT_SEED = int(sys.argv[1]) if len(sys.argv) > 1 else 3

raw = np.loadtxt("data/glioma_expression.csv", delimiter=",", skiprows=1, usecols=range(1, 172))
expr, response = raw[:, :-1], raw[:, -1].astype(int)
p = expr.shape[1]


folds = StratifiedKFold(5, shuffle=True, random_state=SPLIT_SEED)
out = cross_validate(make_pipeline(PCA(6, svd_solver="full"), LinearDiscriminantAnalysis()), expr, response, cv=folds, scoring="roc_auc")
print("AUC: {:.4f}".format(out["test_score"].mean()))
