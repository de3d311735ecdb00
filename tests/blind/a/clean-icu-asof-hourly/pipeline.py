import pandas as pd
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import StratifiedGroupKFold, cross_val_predict

chart = pd.read_csv("data/icu_vitals.csv").astype({"hour": float}).sort_values("hour")
labs = pd.read_csv("data/icu_labs.csv").sort_values("hour")

for name, results in labs.groupby("test"):
    results = results.drop(columns="test").rename(columns={"value": name})
    chart = pd.merge_asof(chart, results, on="hour", by="stay_id", direction="backward")

chart = chart.merge(pd.read_csv("data/icu_stays.csv"), on="stay_id", validate="many_to_one")
chart = chart.sort_values(["stay_id", "hour"], ignore_index=True)
inputs = chart.columns.difference(["stay_id", "died", "weight"])
chart[inputs] = chart.groupby("stay_id")[inputs].ffill()

risk = cross_val_predict(
    HistGradientBoostingClassifier(max_iter=30, max_depth=2),
    chart[inputs],
    chart["died"],
    groups=chart["stay_id"],
    cv=StratifiedGroupKFold(4, shuffle=True, random_state=3),
    method="predict_proba",
)[:, 1]
print(f"hourly AUROC: {roc_auc_score(chart['died'], risk):.4f}")
