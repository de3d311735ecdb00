from scipy.special import ndtri
import sys
import numpy as np
import pandas as pd
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.metrics import roc_auc_score

SEED = int(sys.argv[1]) if len(sys.argv) > 1 else 42

fep = pd.read_csv("data/psychosis.csv")
raw = fep[["age", "dup_weeks", "panss_pos", "panss_neg", "gaf", "iq"]].to_numpy()
relapse = fep.relapse.to_numpy()


order = np.random.RandomState(SEED).permutation(len(fep))
held, used = np.split(order, [150])
ref = np.sort(raw[used], axis=0)
position = np.column_stack([np.searchsorted(ref[:, j], raw[:, j]) for j in range(raw.shape[1])])
scores = ndtri((position + 0.5) / (len(used) + 1))
lda = LinearDiscriminantAnalysis().fit(scores.take(used, axis=0), relapse.take(used))
area = roc_auc_score(relapse.take(held), lda.decision_function(scores.take(held, axis=0)))
print("held-out c statistic", round(area, 4))
