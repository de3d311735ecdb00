import numpy as np
import pandas as pd
from sklearn.ensemble import ExtraTreesClassifier
from sklearn.model_selection import PredefinedSplit, cross_val_score

eyes = pd.read_csv("data/glaucoma_eyes.csv")
eyes["iop_asymmetry"] = eyes.iop - eyes.groupby("patient").iop.transform("mean")

names, which = np.unique(eyes.patient.to_numpy(str), return_inverse=True)
fold_of_patient = np.random.default_rng(1).permutation(len(names)) % 5
cv = PredefinedSplit(fold_of_patient[which])

X = eyes[["age", "cct", "axial_mm", "iop", "rnfl", "iop_asymmetry"]]
model = ExtraTreesClassifier(30, min_samples_leaf=5, random_state=0)
print("mean AUROC", cross_val_score(model, X, eyes.progression, cv=cv, scoring="roc_auc").mean().round(4))
