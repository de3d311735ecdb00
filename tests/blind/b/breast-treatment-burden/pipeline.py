import pandas as pd
from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import train_test_split
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MaxAbsScaler

women = pd.read_csv("data/breast_cohort.csv")
women = women.eval("npi = 0.02 * tumour_mm + grade + (nodes > 0) + (nodes > 3)", engine="python")
women = women.eval("burden = salvage_cycles * 25 / bmi", engine="python")

fields = ["age", "npi", "er_positive", "ki67", "histology", "burden"]
charts = women[fields].to_dict("records")
a, b, ya, yb = train_test_split(charts, women.recurrence, test_size=0.3, random_state=16, stratify=women.recurrence)

model = make_pipeline(DictVectorizer(sparse=False), MaxAbsScaler(), LogisticRegression(C=10, max_iter=400))
model.fit(a, ya)
print(f"Recurrence risk at diagnosis, AUC {roc_auc_score(yb, model.predict_proba(b)[:, 1]):.4f}")
