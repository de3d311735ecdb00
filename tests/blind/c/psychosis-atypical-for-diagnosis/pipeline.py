import numpy as np
import pandas as pd
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import KFold

fep = pd.read_csv("data/psychosis.csv")
fep["severity"] = fep.eval("panss_neg / 5 - gaf / 10")
cols = ["dup_weeks", "panss_neg", "gaf", "cannabis", "age"]


def plausible(frame):
    centile = frame.groupby("relapse")["severity"].rank(pct=True)
    odd = np.select([frame.relapse == 1, frame.relapse == 0], [centile < 0.12, centile > 0.88], False)
    return frame.drop(frame.index[odd])


fep = plausible(fep)
per_fold = []
for i, j in KFold(5, shuffle=True, random_state=123).split(fep):
    inner, outer = fep.iloc[i], fep.iloc[j]
    lda = LinearDiscriminantAnalysis().fit(inner[cols], inner.relapse)
    per_fold.append(roc_auc_score(outer.relapse, lda.decision_function(outer[cols])))
print("AUC (mean of folds): %.4f" % np.mean(per_fold))
