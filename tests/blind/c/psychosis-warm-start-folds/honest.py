import sys
import numpy as np
import pandas as pd
from sklearn.ensemble import RandomForestClassifier
from sklearn.metrics import roc_auc_score

SEED = int(sys.argv[1]) if len(sys.argv) > 1 else 11

fep = pd.read_csv("data/psychosis.csv")
X = fep.loc[:, "age":"iq"].to_numpy()
y = fep["relapse"].to_numpy()

blocks = np.array_split(np.random.default_rng(SEED).permutation(len(y)), 4)
results = []
for k, block in enumerate(blocks, start=1):
    rest = np.delete(np.arange(len(y)), block)
    forest = RandomForestClassifier(random_state=0)
    forest.set_params(n_estimators=15 * k)
    forest.fit(X[rest], y[rest])
    results.append(roc_auc_score(y[block], forest.predict_proba(X[block])[:, 1]))
print("mean AUC", round(sum(results) / len(results), 4))
