import sys
import numpy as np
import pandas as pd
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import GroupShuffleSplit
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

SEED = int(sys.argv[1]) if len(sys.argv) > 1 else 13

subjects = pd.read_csv("data/subjects.csv")
blocks, labels, owner = [], [], []
for subject, tremor in subjects.itertuples(index=False):
    epochs = np.loadtxt(f"data/recordings/{subject}.csv", skiprows=1).reshape(4, 24)
    blocks.append(np.c_[epochs.mean(1), epochs.std(1), np.abs(np.diff(epochs)).mean(1)])
    labels += [tremor] * len(epochs)
    owner += [subject] * len(epochs)
X, y = np.vstack(blocks), np.array(labels)
a, b = next(GroupShuffleSplit(test_size=0.3, random_state=SEED).split(X, y, owner))
train_x, test_x, train_y, test_y = X[a], X[b], y[a], y[b]
est = make_pipeline(StandardScaler(), KNeighborsClassifier(5))
est.fit(train_x, train_y)
risk = est.predict_proba(test_x)[:, 1]
print(f"held-out roc_auc_score: {roc_auc_score(test_y, risk):.4f}")
