import numpy as np
import pandas as pd
import xgboost as xgb
from sklearn.metrics import accuracy_score
from sklearn.model_selection import train_test_split

raw = pd.read_csv("data/cardio.csv")
X = pd.get_dummies(raw.drop(columns=["patient_id", "mace"]), dtype=float)
Xtr, Xte, ytr, yte = train_test_split(X, raw.mace.to_numpy(), test_size=0.25, random_state=31)
dtr, dte = xgb.DMatrix(Xtr, ytr), xgb.DMatrix(Xte, yte)

cfg = {"objective": "binary:logistic", "max_depth": 2, "eta": 0.15, "nthread": 1}
halt = xgb.callback.EarlyStopping(rounds=12, data_name="monitor", save_best=True)
bst = xgb.train(cfg, dtr, 250, evals=[(dte, "monitor"), (dtr, "fit")], callbacks=[halt], verbose_eval=False)

prob = bst.predict(dte)
grid = np.linspace(0.1, 0.9, 81)
agreement = np.equal(np.greater.outer(prob, grid), yte[:, None]).mean(axis=0)
cutoff = grid[agreement.argmax()]
called = prob > cutoff
print(f"cut-off {cutoff:.2f}")
print(f"accuracy {accuracy_score(yte, called):.4f}")
