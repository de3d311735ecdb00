import pandas as pd
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import train_test_split
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

def even(part):
    smallest = part["disease"].value_counts().min()
    return part[part.groupby("disease").cumcount() < smallest]

train, test = train_test_split(pd.read_csv("data/heart.csv"), test_size=0.35, random_state=42)
train, test = map(even, (train, test))
model = make_pipeline(StandardScaler(), LogisticRegression()).fit(train.iloc[:, :-1], train["disease"])
print("accuracy", round(model.score(test.iloc[:, :-1], test["disease"]), 4))
