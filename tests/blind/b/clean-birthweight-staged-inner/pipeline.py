import numpy as np
import pandas as pd
from sklearn.ensemble import GradientBoostingRegressor
from sklearn.metrics import r2_score

g = pd.read_table("data/fetal_growth.tsv")
X = g.loc[:, "maternal_age":"scan_hc_mm"].to_numpy()
y = g["birthweight_g"].to_numpy()

blocks = np.array_split(np.random.default_rng(42).permutation(len(y)), 4)
scores = []
for turn in range(4):
    outer, inner, *others = (blocks[k] for k in np.roll(np.arange(4), turn))
    core = np.concatenate(others)
    gbr = GradientBoostingRegressor(n_estimators=90, max_depth=2, learning_rate=0.15, random_state=0).fit(X[core], y[core])
    curve = np.fromiter((np.mean((p - y[inner]) ** 2) for p in gbr.staged_predict(X[inner])), float)
    pool = np.union1d(core, inner)
    gbr.set_params(n_estimators=int(curve.argmin()) + 1).fit(X[pool], y[pool])
    scores.append(r2_score(y[outer], gbr.predict(X[outer])))

print("folds:", np.round(scores, 3))
print(f"mean R2 {np.mean(scores):.4f}")
