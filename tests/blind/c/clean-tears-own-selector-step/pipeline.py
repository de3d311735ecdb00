from markers import TopByEffect
import pandas as pd
from sklearn.model_selection import StratifiedKFold, cross_validate
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

df = pd.read_csv("data/tear_proteins.csv", index_col="donor")
y = df.pop("dry_eye")
panel = Pipeline([("pick", TopByEffect(k=10)), ("z", StandardScaler()), ("svm", SVC(kernel="linear", C=0.1))])
cv = cross_validate(panel, df, y, cv=StratifiedKFold(5, shuffle=True, random_state=42), scoring="roc_auc")

panel.fit(df, y)
print("panel to take forward:", ", ".join(df.columns[panel["pick"].keep_]))
print(f"cross-validated AUC {cv['test_score'].mean():.4f}")
