import numpy as np
from scipy import linalg
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.model_selection import StratifiedKFold, cross_validate

raw = np.loadtxt("data/glioma_expression.csv", delimiter=",", skiprows=1, usecols=range(1, 172))
expr, response = raw[:, :-1], raw[:, -1].astype(int)
p = expr.shape[1]

spread = np.cov(expr, rowvar=False)
values, vectors = linalg.eigh(spread, subset_by_index=[p - 6, p - 1])
eigengenes = np.einsum("ng,gk->nk", expr, vectors)
print("variance captured", round(values.sum() / np.trace(spread), 3))

folds = StratifiedKFold(5, shuffle=True, random_state=3)
out = cross_validate(LinearDiscriminantAnalysis(), eigengenes, response, cv=folds, scoring="roc_auc")
print("AUC: {:.4f}".format(out["test_score"].mean()))
