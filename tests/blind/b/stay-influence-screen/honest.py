import sys
import numpy as np
import pandas as pd
import statsmodels.api as sm
from sklearn.linear_model import Ridge
from sklearn.model_selection import train_test_split

SPLIT_SEED = int(sys.argv[1]) if len(sys.argv) > 1 else 2

V = ["age", "asa", "open_approach", "blood_loss_ml", "albumin", "op_minutes"]


def screen(d):
    pilot = sm.OLS(d["stay_days"], sm.add_constant(d[V])).fit()
    student = pilot.get_influence().resid_studentized_internal
    return d.iloc[np.flatnonzero(np.fabs(student) < 2)]


adm = pd.read_csv("data/colectomy.csv")
print("analysed:", len(adm))

tr, te = train_test_split(adm, test_size=0.35, random_state=SPLIT_SEED)
tr = screen(tr)
ridge = Ridge(alpha=2.0).fit(tr[V], tr["stay_days"])
print(f"test R2 {ridge.score(te[V], te['stay_days']):.4f}")
