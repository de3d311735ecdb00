import numpy as np
import pandas as pd
from scipy import stats
from sklearn.metrics import roc_auc_score
from sklearn.svm import LinearSVC

screen = pd.read_csv("data/antenatal_screening.csv")
y = screen["preeclampsia"].to_numpy()
markers = screen[["bmi", "map_mmhg", "uterine_pi", "plgf", "papp_a", "uric_acid"]]

shuffled = np.argsort(np.random.default_rng(50).uniform(size=len(y)))
hold, fit = shuffled[:280], shuffled[280:]

centiles = {}
for name, column in markers.items():
    cdf = stats.ecdf(column.iloc[fit].dropna()).cdf
    centiles[name] = np.where(column.isna(), 0.5, cdf.evaluate(column.fillna(0)))
X = pd.DataFrame(centiles).to_numpy()

fit = np.repeat(fit, np.where(y[fit] == 1, 5, 1))
svm = LinearSVC(C=0.1).fit(X[fit], y[fit])
print(f"AUROC {roc_auc_score(y[hold], svm.decision_function(X[hold])):.4f}")
