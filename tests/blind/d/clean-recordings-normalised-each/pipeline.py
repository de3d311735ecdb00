import glob
import numpy as np
import pandas as pd
from scipy import stats
from scipy import signal
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import StratifiedKFold, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

truth = pd.read_csv("data/subjects.csv").set_index("subject")["tremor"]
rows = {}
for path in sorted(glob.glob("data/recordings/*.csv")):
    raw = pd.read_csv(path)["accel"].to_numpy(float)
    freq, power = signal.periodogram(stats.zscore(raw))
    rows[path[-8:-4]] = {"peak": freq[power.argmax()], "purity": power.max() / power.sum(), "amplitude": np.log(raw.std())}
X = pd.DataFrame.from_dict(rows, orient="index")
folds = StratifiedKFold(5, shuffle=True, random_state=42)
aucs = cross_val_score(make_pipeline(StandardScaler(), LogisticRegression()), X, truth.loc[X.index], cv=folds, scoring="roc_auc")
print(f"mean roc_auc_score {aucs.mean():.4f}")
