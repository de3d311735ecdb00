from scipy.special import ndtri
import numpy as np
import pandas as pd
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.metrics import roc_auc_score

fep = pd.read_csv("data/psychosis.csv")
raw = fep[["age", "dup_weeks", "panss_pos", "panss_neg", "gaf", "iq"]].to_numpy()
relapse = fep.relapse.to_numpy()

position = raw.argsort(axis=0, kind="stable").argsort(axis=0)
scores = ndtri((position + 0.5) / len(raw))

order = np.random.RandomState(42).permutation(len(fep))
held, used = np.split(order, [150])
lda = LinearDiscriminantAnalysis().fit(scores.take(used, axis=0), relapse.take(used))
area = roc_auc_score(relapse.take(held), lda.decision_function(scores.take(held, axis=0)))
print("held-out c statistic", round(area, 4))
