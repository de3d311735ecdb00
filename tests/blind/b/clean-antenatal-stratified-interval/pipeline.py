import numpy as np
import pandas as pd
from scipy import stats
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import train_test_split

mothers = pd.read_csv("data/antenatal_screening.csv", index_col="mother_id")
train, test = train_test_split(mothers, test_size=0.35, stratify=mothers.preeclampsia, random_state=12)
y_train, y_test = train.pop("preeclampsia"), test.pop("preeclampsia")

ref = train.describe().T
both = pd.concat({"train": train, "test": test})
both = both.sub(ref["50%"]).div(ref["std"]).fillna(0)

risk = LogisticRegression().fit(both.xs("train"), y_train).predict_proba(both.xs("test"))[:, 1]


def concordance(cases, controls):
    return np.greater.outer(cases, controls).mean()


samples = (risk[y_test == 1], risk[y_test == 0])
ci = stats.bootstrap(samples, concordance, n_resamples=300, vectorized=False, method="percentile", random_state=0)
print("95% CI {:.3f} to {:.3f}".format(*ci.confidence_interval))
print(f"AUROC {roc_auc_score(y_test, risk):.4f}")
