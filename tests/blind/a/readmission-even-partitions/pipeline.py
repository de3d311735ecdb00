import pandas as pd
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import accuracy_score
from sklearn.model_selection import train_test_split
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

Y = "readmitted"
XS = ["age", "los_days", "prior_admissions", "haemoglobin", "sodium", "charlson"]


def even(frame):
    smallest = frame[Y].value_counts().min()
    return frame[frame.groupby(Y).cumcount() < smallest]


everyone = pd.read_csv("data/discharges.csv")
parts = dict(zip(("train", "test"), train_test_split(everyone, test_size=0.35, random_state=19)))
parts = {name: part.pipe(even) for name, part in parts.items()}

clf = make_pipeline(StandardScaler(), LogisticRegression()).fit(parts["train"][XS], parts["train"][Y])
print("accuracy", round(accuracy_score(parts["test"][Y], clf.predict(parts["test"][XS])), 4))
