import pandas as pd
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import train_test_split

patients = pd.read_csv("data/patients.csv").set_index("patient_id")
labs = pd.read_csv("data/labs.csv")
dev, val = train_test_split(patients.index, test_size=0.3, random_state=2021)
norms = labs[labs["patient_id"].isin(dev)].groupby("test")["value"].agg(centre="median", spread="std")
labs = labs.join(norms, on="test")
labs["z"] = (labs["value"] - labs["centre"]) / labs["spread"]
wide = labs.pivot_table(index="patient_id", columns="test", values="z", fill_value=0)
train_x, test_x, train_y, test_y = wide.loc[dev], wide.loc[val], patients.died[dev], patients.died[val]
clf = LogisticRegression().fit(train_x, train_y)
print("AUROC", round(roc_auc_score(test_y, clf.predict_proba(test_x)[:, 1]), 4))
