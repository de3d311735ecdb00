from operator import itemgetter

import pandas as pd
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import cross_val_score, train_test_split
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeClassifier

raw = pd.read_csv("data/thrombectomy_registry.csv", index_col="entry_no")
fingerprint = pd.util.hash_pandas_object(raw, index=False)
X = raw.loc[~fingerprint.duplicated()]
y = X.pop("independent_90d")
X_train, X_test, y_train, y_test = train_test_split(X, y, test_size=0.3, stratify=y, random_state=6)

entries = []
for learner in (DecisionTreeClassifier(max_depth=3, random_state=0), KNeighborsClassifier(25), LogisticRegression()):
    pipe = make_pipeline(StandardScaler(), learner)
    inner = cross_val_score(pipe, X_train, y_train, cv=4, scoring="roc_auc").mean()
    entries.append({"name": type(learner).__name__, "cv": inner, "pipe": pipe.fit(X_train, y_train)})
best = max(entries, key=itemgetter("cv"))

for entry in entries:
    entry["test"] = roc_auc_score(y_test, entry["pipe"].predict_proba(X_test)[:, 1])
    print("{name:24} cv {cv:.3f} test {test:.3f}".format(**entry))
print(f"chosen: {best['name']}, test AUC {best['test']:.4f}")
