from collections import Counter
import pandas as pd
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score

kids = pd.read_csv("data/asthma.csv")
kids["held"] = kids.index.isin(kids.sample(190, random_state=2024).index)

seen, back = Counter(), Counter()
for kid in kids.itertuples():
    if kid.held:
        continue
    seen[kid.district] += 1
    if kid.readmitted:
        back[kid.district] += 1


def district_rate(kid):
    events, total = back[kid.district], seen[kid.district]
    return (events + 8) / (total + 32)


kids["district_rate"] = [district_rate(k) for k in kids.itertuples()]
cols = ["fev1", "eos", "prior_visits", "smoke_home", "district_rate"]
fit, new = kids.query("not held"), kids.query("held")
lr = LogisticRegression(max_iter=500).fit(fit[cols], fit.readmitted)
print("AUC", round(roc_auc_score(new.readmitted, lr.predict_proba(new[cols])[:, 1]), 4))
