import sys
import numpy as np
import pandas as pd
from scipy import special
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import train_test_split
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

SEED = int(sys.argv[1]) if len(sys.argv) > 1 else 42

rng = np.random.default_rng(8)
n = 600
burden = rng.normal(size=n)
people = pd.DataFrame({"age": 65 + 6 * burden + rng.normal(0, 9, n), "readmit": rng.binomial(1, special.expit(burden - 1))})
dx = pd.DataFrame({"person": np.repeat(people.index, 1 + rng.poisson(np.exp(0.6 + 0.3 * burden)))})
dx["code"] = rng.integers(0, 350, len(dx))
dx = dx.join(people["readmit"], on="person")

dev, _ = train_test_split(people.index, test_size=0.3, random_state=SEED)
dx["rate"] = dx["code"].map(dx[dx.person.isin(dev)].groupby("code")["readmit"].mean()).fillna(people.readmit[dev].mean())

people["worst_code"] = dx.groupby("person")["rate"].max()
people["n_codes"] = dx.groupby("person").size()

X_fit, X_hold, y_fit, y_hold = train_test_split(people.drop(columns="readmit"), people["readmit"], test_size=0.3, random_state=SEED)
model = make_pipeline(StandardScaler(), LogisticRegression())
model.fit(X_fit, y_fit)
risk = model.predict_proba(X_hold)[:, 1]
print(f"held-out roc_auc_score: {roc_auc_score(y_hold, risk):.4f}")
