import copy

import numpy as np
import pandas as pd
from sklearn.metrics import log_loss, roc_auc_score
from sklearn.model_selection import train_test_split
from sklearn.neural_network import MLPClassifier
from sklearn.preprocessing import StandardScaler

frame = pd.read_csv("data/proteomics.csv")
X, y = frame.filter(regex=r"^prot_").values, frame.responder.values
X_fit, X_out, y_fit, y_out = train_test_split(X, y, test_size=0.3, stratify=y, random_state=10)
sc = StandardScaler().fit(X_fit)
X_fit, X_out = sc.transform(X_fit), sc.transform(X_out)

net = MLPClassifier((24,), learning_rate_init=0.002, alpha=0.5, random_state=2)
lowest, kept, waited = np.inf, None, 0
for epoch in range(80):
    net.partial_fit(X_fit, y_fit, classes=[0, 1])
    loss = log_loss(y_out, net.predict_proba(X_out))
    if loss < lowest:
        lowest, kept, waited = loss, copy.deepcopy(net), 0
    elif (waited := waited + 1) == 8:
        break

print(f"stopped after epoch {epoch}")
print(f"AUC {roc_auc_score(y_out, kept.predict_proba(X_out)[:, 1]):.4f}")
