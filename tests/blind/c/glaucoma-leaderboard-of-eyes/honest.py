import sys
import numpy as np
import pandas as pd
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import GroupKFold, cross_val_score
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

SEED = int(sys.argv[1]) if len(sys.argv) > 1 else 0

eyes = pd.read_csv("data/glaucoma_eyes.csv")
cols = ["age", "cct", "axial_mm", "iop", "rnfl"]
eyes["arm"] = np.random.default_rng(SEED).choice(["fit", "check"], eyes.patient.nunique(), p=[0.7, 0.3])[pd.factorize(eyes.patient)[0]]
(_, check), (_, fit) = eyes.groupby("arm")
board = []
for k in (3, 7, 15, 31):
    for weights in ("uniform", "distance"):
        m = make_pipeline(StandardScaler(), KNeighborsClassifier(k, weights=weights)).fit(fit[cols], fit.progression)
        board.append({"k": k, "weights": weights, "area": roc_auc_score(check.progression, m.predict_proba(check[cols])[:, 1])})
        board[-1]["inner"] = cross_val_score(m, fit[cols], fit.progression, groups=fit.patient, cv=GroupKFold(3), scoring="roc_auc").mean()
winner = pd.DataFrame(board).nlargest(1, "inner").squeeze()
print(f"k={winner.k} ({winner.weights}): AUROC {winner.area:.4f}")
