import sys
import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import accuracy_score
from sklearn.model_selection import train_test_split
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

SEED = int(sys.argv[1]) if len(sys.argv) > 1 else 42

table = np.loadtxt("data/heart.csv", delimiter=",", skiprows=1)
X, y = table[:, :-1], table[:, -1].astype(int)
Xtr, Xte, ytr, yte = train_test_split(X, y, test_size=0.3, stratify=y, random_state=SEED)
model = make_pipeline(StandardScaler(), LogisticRegression()).fit(Xtr, ytr)

def best_cut(score, truth):
    order = np.argsort(-score)
    gain = np.cumsum(2 * truth[order] - 1)
    return score[order][gain.argmax()]

score = model.decision_function(Xte)
cut = best_cut(model.decision_function(Xtr), ytr)
print("accuracy", round(accuracy_score(yte, score >= cut), 4))
