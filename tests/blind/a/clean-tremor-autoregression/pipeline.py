import glob
import os
import re

import numpy as np
from scipy.stats import zscore
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import LeaveOneGroupOut, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from statsmodels.tsa.ar_model import AutoReg

feats, tremor, who = [], [], []
for name in sorted(glob.glob("data/recordings/*.csv")):
    subject, status = re.match(r"sub(\d+)_take\d_(\w+)\.csv", os.path.basename(name)).groups()
    signal = np.genfromtxt(name, skip_header=1)
    ar = AutoReg(zscore(signal), lags=3, trend="n").fit()
    feats.append([*ar.params, np.log(signal.std())])
    tremor.append(status == "tremor")
    who.append(int(subject))

feats, tremor = np.asarray(feats), np.asarray(tremor, dtype=int)
model = make_pipeline(StandardScaler(), LogisticRegression())
called = cross_val_predict(model, feats, tremor, groups=who, cv=LeaveOneGroupOut())
print(f"leave-one-subject-out accuracy: {(called == tremor).mean():.4f}")
