import pandas as pd
from scipy.stats import theilslopes, trim_mean
from sklearn.ensemble import GradientBoostingClassifier
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import train_test_split


def summarise(g):
    out = {name: trim_mean(g[name], 0.2) for name in ("jitter", "shimmer", "hnr")}
    out["gait_slope"], out["gait_start"], *_ = theilslopes(g["gait_speed"], g["month"])
    out["parkinsons"] = g["parkinsons"].iat[0]
    return pd.Series(out)


per_patient = pd.read_csv("data/visits.csv").groupby("patient_id").apply(summarise)
y = per_patient.pop("parkinsons").astype(int)
X_tr, X_te, y_tr, y_te = train_test_split(per_patient, y, test_size=0.35, stratify=y, random_state=34)

gb = GradientBoostingClassifier(
    n_estimators=200, max_depth=1, n_iter_no_change=10, validation_fraction=0.2, random_state=0
).fit(X_tr, y_tr)
print("stages:", gb.n_estimators_)
print("AUC: {:.4f}".format(roc_auc_score(y_te, gb.predict_proba(X_te)[:, 1])))
