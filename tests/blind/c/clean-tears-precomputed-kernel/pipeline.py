from scipy.spatial.distance import pdist, squareform
import numpy as np
import pandas as pd
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import StratifiedKFold
from sklearn.svm import SVC

t = pd.read_csv("data/tear_proteins.csv")
y = t["dry_eye"].to_numpy()
K = 1 - squareform(pdist(t.iloc[:, 2:].to_numpy(), "correlation"))

margin = np.full(len(y), np.nan)
for seen, new in StratifiedKFold(5, shuffle=True, random_state=42).split(K, y):
    svm = SVC(kernel="precomputed", C=3).fit(K[np.ix_(seen, seen)], y[seen])
    np.put(margin, new, svm.decision_function(K[np.ix_(new, seen)]))
print(f"pooled AUC {roc_auc_score(y, margin):.4f}")
