import sys
import numpy as np
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import GroupKFold, cross_val_score
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

SEED = int(sys.argv[1]) if len(sys.argv) > 1 else 7

rng = np.random.default_rng(3)
X, y, who = [], [], []
for patient in range(200):
    apnoea = int(rng.random() < 0.4)
    spo2 = rng.normal(95 - 0.8 * apnoea, 1.5) + rng.normal(0, rng.uniform(0.3, 1.2) + 0.15 * apnoea, 40)
    for w in np.lib.stride_tricks.sliding_window_view(spo2, 20)[::4]:
        X.append([w.mean(), w.std(), w.min(), w.max()])
        y.append(apnoea)
        who.append(patient)
folds = GroupKFold(5, shuffle=True, random_state=SEED)
aucs = cross_val_score(make_pipeline(StandardScaler(), KNeighborsClassifier(3)), np.array(X), np.array(y), groups=who, cv=folds, scoring="roc_auc")
print(f"mean roc_auc_score {aucs.mean():.4f}")
