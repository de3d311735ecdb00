import glob
import os

import numpy as np
import pandas as pd
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import PredefinedSplit, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from statsmodels.regression.linear_model import burg

features, labels, subjects = [], [], []
for name in sorted(glob.glob("data/eeg/*.csv")):
    subject, _, group = os.path.basename(name).removesuffix(".csv").split("_")
    signal = StandardScaler().fit_transform(pd.read_csv(name))
    features.append(np.concatenate([burg(channel, order=4)[0] for channel in signal.T]))
    labels.append(int(group == "epilepsy"))
    subjects.append(subject)

codes, names = pd.factorize(pd.Series(subjects))
fold_of_subject = np.random.default_rng(4).permutation(len(names)) % 5
folds = PredefinedSplit(fold_of_subject[codes])

model = make_pipeline(StandardScaler(), LogisticRegression(C=0.5))
p = cross_val_predict(model, np.array(features), labels, cv=folds, method="predict_proba")[:, 1]
print(f"pooled AUC {roc_auc_score(labels, p):.4f}")
