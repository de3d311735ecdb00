import numpy as np
from sklearn.kernel_ridge import KernelRidge
from sklearn.metrics import r2_score

raw = np.genfromtxt("data/warfarin.csv", delimiter=",", names=True, usecols=range(1, 9))
dose = raw["weekly_dose"]

in_dev = np.zeros(raw.size, dtype=bool)
np.put(in_dev, np.random.default_rng(19).choice(raw.size, 330, replace=False), True)


def percentile_of(column):
    reference = np.sort(np.extract(in_dev, column))
    return np.searchsorted(reference, column, side="right") / reference.size


X = np.column_stack(
    [percentile_of(raw[k]) for k in ("age", "height", "weight", "creatinine")]
    + [raw[k] for k in ("vkorc1", "cyp2c9", "amiodarone")]
)
krr = KernelRidge(kernel="poly", degree=2, alpha=0.5).fit(X[in_dev], dose[in_dev])
print("R-squared:", round(r2_score(dose[~in_dev], krr.predict(X[~in_dev])), 4))
