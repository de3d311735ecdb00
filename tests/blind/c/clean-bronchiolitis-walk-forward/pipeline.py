import numpy as np
import pandas as pd
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

ed = pd.read_csv("data/bronchiolitis.csv", parse_dates=["arrived"], index_col="arrived").sort_index()
obs = ["age_months", "resp_rate", "spo2", "heart_rate", "temp"]
edges = pd.date_range("2021-01-01", "2023-01-01", freq="6MS")
one_day = pd.Timedelta(days=1)

areas = []
for start, end in zip(edges, edges[1:]):
    before = ed.truncate(after=start - one_day)
    window = ed.truncate(before=start, after=end - one_day)
    model = make_pipeline(StandardScaler(), LogisticRegression()).fit(before[obs], before.admitted)
    areas.append(roc_auc_score(window.admitted, model.decision_function(window[obs])))
print(f"mean prospective AUC {np.mean(areas):.4f}")
