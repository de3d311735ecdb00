import glob
import os
from scipy import signal
from statsmodels.regression.linear_model import yule_walker
import pandas as pd
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import StratifiedGroupKFold, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

records = []
for name in sorted(glob.iglob("data/pupil/*.csv")):
    child, group, _ = os.path.basename(name).split("_")
    mm = pd.read_csv(name)["mm"].to_numpy()
    wave = signal.detrend(mm)
    rho, sigma = yule_walker(wave / wave.std(), order=2)
    records.append((child, int(group == "adhd"), mm.mean(), wave.std(), sigma, *rho))

table = pd.DataFrame(records, columns=["child", "adhd", "size", "hippus", "sigma", "ar1", "ar2"])
cv = StratifiedGroupKFold(5, shuffle=True, random_state=2024)
model = make_pipeline(StandardScaler(), LogisticRegression())
p = cross_val_predict(model, table.iloc[:, 2:], table.adhd, groups=table.child, cv=cv, method="decision_function")
print(f"recording-level AUC {roc_auc_score(table.adhd, p):.4f}")
