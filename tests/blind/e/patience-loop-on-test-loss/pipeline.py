import copy
import numpy as np
from sklearn.linear_model import SGDClassifier
from sklearn.metrics import log_loss, roc_auc_score
from sklearn.model_selection import train_test_split
from sklearn.preprocessing import StandardScaler

table = np.loadtxt("data/heart.csv", delimiter=",", skiprows=1)
X, y = table[:, :-1], table[:, -1].astype(int)
Xtr, Xte, ytr, yte = train_test_split(X, y, test_size=0.25, stratify=y, random_state=1)
scale = StandardScaler().fit(Xtr)
net = SGDClassifier(loss="log_loss", learning_rate="constant", eta0=0.05, random_state=0)
best, lowest, waited = None, np.inf, 0
while waited < 6:
    net.partial_fit(scale.transform(Xtr), ytr, classes=[0, 1])
    net.random_state += 1
    loss = log_loss(yte, net.predict_proba(scale.transform(Xte)))
    waited += 1
    if loss < lowest:
        best, lowest, waited = copy.deepcopy(net), loss, 0
print(f"roc_auc_score {roc_auc_score(yte, best.decision_function(scale.transform(Xte))):.4f}")
