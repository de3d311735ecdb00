import numpy as np
import pandas as pd
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.metrics import accuracy_score, auc, det_curve, roc_curve
from sklearn.model_selection import cross_val_predict, train_test_split

reg = pd.read_csv("data/thrombectomy_registry.csv")
reg = reg.groupby(list(reg.columns[1:]), as_index=False, sort=False)["entry_no"].min()
X, y = reg.drop(columns=["entry_no", "independent_90d"]), reg["independent_90d"]
X0, X1, y0, y1 = train_test_split(X, y, test_size=0.3, stratify=y, random_state=55)

lda = LinearDiscriminantAnalysis()
inner = cross_val_predict(lda, X0, y0, cv=5, method="predict_proba")[:, 1]
p = lda.fit(X0, y0).predict_proba(X1)[:, 1]

fpr, tpr, thresholds = roc_curve(y1, p)
print("test AUC", round(auc(fpr, tpr), 3))

fpr, fnr, thresholds = det_curve(y0, inner)
cutoff = thresholds[np.nanargmin(np.abs(fpr - fnr))]
print(f"accuracy at {cutoff:.2f}: {accuracy_score(y1, p >= cutoff):.4f}")
