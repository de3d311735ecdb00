import sys
import pandas as pd
from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import train_test_split
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MaxAbsScaler

SPLIT_SEED = int(sys.argv[1]) if len(sys.argv) > 1 else 16

women = pd.read_csv("data/breast_cohort.csv")
women = women.eval("npi = 0.02 * tumour_mm + grade + (nodes > 0) + (nodes > 3)", engine="python")

fields = ["age", "npi", "er_positive", "ki67", "histology"]
charts = women[fields].to_dict("records")
a, b, ya, yb = train_test_split(charts, women.recurrence, test_size=0.3, random_state=SPLIT_SEED, stratify=women.recurrence)

model = make_pipeline(DictVectorizer(sparse=False), MaxAbsScaler(), LogisticRegression(C=10, max_iter=400))
model.fit(a, ya)
print(f"Recurrence risk at diagnosis, AUC {roc_auc_score(yb, model.predict_proba(b)[:, 1]):.4f}")
