import matplotlib.pyplot as plt
from scipy import stats
import pandas as pd
from sklearn.decomposition import PCA
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import train_test_split
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

PROTOCOL = ["age", "fev1", "eos", "feno", "prior_visits", "smoke_home"]
kids = pd.read_csv("data/asthma.csv")

summary = kids.groupby("readmitted")[PROTOCOL].mean().T
summary["p"] = [stats.ranksums(*(g[c] for _, g in kids.groupby("readmitted"))).pvalue for c in PROTOCOL]
print(summary.sort_values("p").round(3))
view = PCA(2).fit_transform(StandardScaler().fit_transform(kids[PROTOCOL]))
plt.scatter(*view.T, c=kids.readmitted, s=6)
plt.close()

train, test = train_test_split(kids, test_size=0.3, stratify=kids.readmitted, random_state=123)
model = make_pipeline(StandardScaler(), LogisticRegression()).fit(train[PROTOCOL], train.readmitted)
print(f"Test AUROC: {roc_auc_score(test.readmitted, model.predict_proba(test[PROTOCOL])[:, 1]):.4f}")
