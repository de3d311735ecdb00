import pandas as pd
from scipy.stats import median_abs_deviation
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score

labs = pd.read_csv("data/hepatectomy_labs.csv")
people = pd.read_csv("data/hepatectomy_patients.csv").set_index("patient_id")
held = people.groupby("liver_failure").sample(frac=0.35, random_state=14).index

by_analyte = labs.groupby("analyte")["value"]
centre = by_analyte.median()
width = by_analyte.agg(median_abs_deviation)
labs["units"] = (labs["value"] - labs["analyte"].map(centre)) / labs["analyte"].map(width)

grid = labs.set_index(["patient_id", "hour", "analyte"])["units"].unstack("analyte").sort_index()
grid = grid.groupby(level="patient_id").ffill().fillna(0).unstack("hour")
grid.columns = [f"{name}_{hour}h" for name, hour in grid.columns]
grid["cirrhosis"] = people["cirrhosis"]

learn = grid.index.difference(held)
model = LogisticRegression(C=0.2).fit(grid.loc[learn], people.loc[learn, "liver_failure"])
auc = roc_auc_score(people.loc[held, "liver_failure"], model.decision_function(grid.loc[held]))
print(f"held-out AUROC = {auc:.4f}")
