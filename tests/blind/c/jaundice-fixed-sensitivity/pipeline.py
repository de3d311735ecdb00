import statistics
import numpy as np
import pandas as pd
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import accuracy_score
from sklearn.model_selection import train_test_split
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

j = pd.read_csv("data/jaundice.csv")
X, y = j.iloc[:, 1:-1].to_numpy(), j.phototherapy.to_numpy()
X0, X1, y0, y1 = train_test_split(X, y, test_size=0.35, stratify=y, random_state=123)
screen = make_pipeline(SimpleImputer(), StandardScaler(), LogisticRegression()).fit(X0, y0)
risk = screen.predict_proba(X1)[:, 1]

among_treated = [r for r, treated in zip(risk, y1) if treated]
limit = statistics.quantiles(among_treated, n=5)[0]
refer = np.digitize(risk, [limit])
print("referred:", refer.sum(), "of", len(refer))
print("accuracy:", round(accuracy_score(y1, refer), 4))
