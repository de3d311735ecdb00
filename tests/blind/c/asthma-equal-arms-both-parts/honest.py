import sys
import pandas as pd
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import accuracy_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import RobustScaler

SEED = int(sys.argv[1]) if len(sys.argv) > 1 else 2024

data = pd.read_csv("data/asthma.csv").sample(frac=1, random_state=SEED)
cols = ["age", "fev1", "eos", "feno", "prior_visits", "smoke_home"]
parts = {"train": data.head(420), "test": data.tail(-420)}

for name, part in [("train", parts["train"])]:
    smallest = part["readmitted"].value_counts().min()
    parts[name] = part[part.groupby("readmitted").cumcount() < smallest]

model = make_pipeline(RobustScaler(), LogisticRegression())
model.fit(parts["train"][cols], parts["train"]["readmitted"])
guess = model.predict(parts["test"][cols])
print("Accuracy:", round(accuracy_score(parts["test"]["readmitted"], guess), 4))
