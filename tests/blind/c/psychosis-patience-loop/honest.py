import copy
import sys
import numpy as np
import pandas as pd
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import train_test_split
from sklearn.neural_network import MLPClassifier
from sklearn.preprocessing import StandardScaler

SEED = int(sys.argv[1]) if len(sys.argv) > 1 else 7

df = pd.read_csv("data/psychosis.csv")
X, y = df.drop(columns=["study_no", "months_well", "relapse"]), df.relapse
Xtr, Xte, ytr, yte = train_test_split(X, y, test_size=0.25, stratify=y, random_state=SEED)
Xtr, Xva, ytr, yva = train_test_split(Xtr, ytr, test_size=0.2, stratify=ytr, random_state=SEED)
sc = StandardScaler().fit(Xtr)
Xtr, Xte = sc.transform(Xtr), sc.transform(Xte)

net = MLPClassifier((24,), learning_rate_init=0.01, random_state=1)
best, waited, checkpoint = np.inf, 0, None
for epoch in range(50):
    net.partial_fit(Xtr, ytr, classes=[0, 1])
    loss = np.mean((net.predict_proba(sc.transform(Xva))[:, 1] - yva) ** 2)
    if loss < best:
        best, waited, checkpoint = loss, 0, copy.deepcopy(net)
    elif (waited := waited + 1) == 6:
        break
print(f"test AUC {roc_auc_score(yte, checkpoint.predict_proba(Xte)[:, 1]):.4f}")
