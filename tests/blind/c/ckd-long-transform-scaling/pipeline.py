import pandas as pd
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score

labs = pd.read_csv("data/ckd_readings.csv")
people = pd.read_csv("data/ckd_patients.csv").set_index("patient_id")
test_ids = people.sample(frac=0.3, random_state=2024).index
train_ids = people.index.difference(test_ids)

norms = labs.groupby("test")["value"].describe()
labs = labs.join(norms[["50%", "std"]], on="test")
labs["z"] = labs["value"].sub(labs["50%"]).div(labs["std"])
labs["draw"] = labs.groupby(["patient_id", "test"]).cumcount()
wide = labs.set_index(["patient_id", "test", "draw"])["z"].unstack(["test", "draw"])
wide.columns = [f"{name}_{k}" for name, k in wide.columns]

fit = LogisticRegression().fit(wide.loc[train_ids], people.loc[train_ids, "progressed"])
risk = fit.predict_proba(wide.loc[test_ids])[:, 1]
print("AUROC", round(roc_auc_score(people.loc[test_ids, "progressed"], risk), 4))
