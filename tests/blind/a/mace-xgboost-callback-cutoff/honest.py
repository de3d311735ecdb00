import sys

SPLIT_SEED = int(sys.argv[1]) if len(sys.argv) > 1 else 31

import numpy as np
import pandas as pd
import xgboost as xgb
from sklearn.metrics import accuracy_score
from sklearn.model_selection import train_test_split

raw = pd.read_csv("data/cardio.csv")
X = pd.get_dummies(raw.drop(columns=["patient_id", "mace"]), dtype=float)
Xtr, Xte, ytr, yte = train_test_split(X, raw.mace.to_numpy(), test_size=0.25, random_state=SPLIT_SEED)
Xtr, Xva, ytr, yva = train_test_split(Xtr, ytr, test_size=0.25, random_state=0)
dtr, dte = xgb.DMatrix(Xtr, ytr), xgb.DMatrix(Xte, yte)
dva = xgb.DMatrix(Xva, yva)

cfg = {"objective": "binary:logistic", "max_depth": 2, "eta": 0.15, "nthread": 1}
halt = xgb.callback.EarlyStopping(rounds=12, data_name="monitor", save_best=True)
bst = xgb.train(cfg, dtr, 250, evals=[(dva, "monitor"), (dtr, "fit")], callbacks=[halt], verbose_eval=False)

prob = bst.predict(dte)
grid = np.linspace(0.1, 0.9, 81)
agreement = np.equal(np.greater.outer(bst.predict(dva), grid), yva[:, None]).mean(axis=0)
cutoff = grid[agreement.argmax()]
called = prob > cutoff
print(f"cut-off {cutoff:.2f}")
print(f"accuracy {accuracy_score(yte, called):.4f}")
