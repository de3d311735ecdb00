import numpy as np
from numpy.lib import recfunctions as rfn
from sklearn.ensemble import ExtraTreesClassifier
from sklearn.metrics import roc_auc_score

records = np.genfromtxt("data/thrombectomy_registry.csv", delimiter=",", names=True)
inputs = [name for name in records.dtype.names if name not in ("entry_no", "independent_90d")]

keys = np.random.default_rng(64).random(records.size)
order = np.argpartition(keys, 200)
test, train = records[order[:200]], records[order[200:]]

model = ExtraTreesClassifier(n_estimators=90, random_state=0)
model.fit(rfn.structured_to_unstructured(train[inputs]), train["independent_90d"])
chance = model.predict_proba(rfn.structured_to_unstructured(test[inputs]))[:, 1]
print("AUROC", np.round(roc_auc_score(test["independent_90d"], chance), 4))
