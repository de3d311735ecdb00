import numpy as np
import pandas as pd
from sklearn.ensemble import RandomForestClassifier
from sklearn.metrics import roc_auc_score

fep = pd.read_csv("data/psychosis.csv")
X = fep.loc[:, "age":"iq"].to_numpy()
y = fep["relapse"].to_numpy()

blocks = np.array_split(np.random.default_rng(11).permutation(len(y)), 4)
forest = RandomForestClassifier(n_estimators=1, warm_start=True, random_state=0)
results = []
for k, block in enumerate(blocks, start=1):
    rest = np.delete(np.arange(len(y)), block)
    forest.set_params(n_estimators=15 * k)
    forest.fit(X[rest], y[rest])
    results.append(roc_auc_score(y[block], forest.predict_proba(X[block])[:, 1]))
print("mean AUC", round(sum(results) / len(results), 4))
