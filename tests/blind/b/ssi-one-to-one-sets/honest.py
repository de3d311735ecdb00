import sys
import pandas as pd
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import accuracy_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MaxAbsScaler

SPLIT_SEED = int(sys.argv[1]) if len(sys.argv) > 1 else 9

COLS = ["age", "bmi", "asa", "diabetes", "open_approach", "op_minutes", "albumin"]


def one_to_one(part):
    quota = part["ssi"].value_counts().min()
    return part[part.groupby("ssi").cumcount() < quota]


table = pd.read_csv("data/colectomy.csv").sample(frac=1, random_state=SPLIT_SEED, ignore_index=True)
sets = {"train": table.truncate(after=519), "test": table.truncate(before=520)}
sets["train"] = sets["train"].pipe(one_to_one)

model = make_pipeline(MaxAbsScaler(), LogisticRegression(C=20, max_iter=500))
model.fit(sets["train"][COLS], sets["train"]["ssi"])
called = model.predict(sets["test"][COLS])
print(pd.crosstab(sets["test"]["ssi"], called))
print(f"accuracy {accuracy_score(sets['test']['ssi'], called):.4f}")
