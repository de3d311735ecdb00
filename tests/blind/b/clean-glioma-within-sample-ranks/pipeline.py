import pandas as pd
from scipy import stats
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedKFold, cross_val_score
from sklearn.preprocessing import Normalizer

chip = pd.read_csv("data/glioma_expression.csv", index_col="patient_id")
response = chip.pop("responder")

genes_by_sample = chip.T
ranked = genes_by_sample.rank(pct=True)
standard = stats.zscore(ranked.to_numpy(), axis=0)
profiles = Normalizer().fit_transform(standard.T)

cv = StratifiedKFold(5, shuffle=True, random_state=3)
auc = cross_val_score(LogisticRegression(C=10, max_iter=500), profiles, response, cv=cv, scoring="roc_auc")
print(f"AUC {auc.mean():.4f}")
