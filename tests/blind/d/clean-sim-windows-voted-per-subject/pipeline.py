import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import train_test_split

rng = np.random.default_rng(41)
label = rng.binomial(1, 0.5, 200)
traces = [rng.normal(0, rng.lognormal(0.25 * c, 0.25), 120) for c in label]

def windows(ids):
    w = np.concatenate([traces[i].reshape(6, 20) for i in ids])
    return np.c_[w.std(axis=1), np.abs(w).max(axis=1)], np.repeat(label[ids], 6)

dev, val = train_test_split(np.arange(200), test_size=0.35, stratify=label, random_state=13)
model = LogisticRegression().fit(*windows(dev))
votes = model.predict_proba(windows(val)[0])[:, 1].reshape(-1, 6).mean(axis=1)
print("subject roc_auc_score", round(roc_auc_score(label[val], votes), 4))
