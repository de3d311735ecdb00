import pandas as pd
from sklearn.ensemble import RandomForestClassifier
from sklearn.metrics import accuracy_score, roc_auc_score
from sklearn.model_selection import train_test_split

from cutpoints import youden

bloods = pd.read_csv("data/liver.csv", index_col="record_id")
status = bloods.pop("fibrosis")
B_tr, B_te, s_tr, s_te = train_test_split(bloods, status, test_size=0.3, stratify=status, random_state=14)

rf = RandomForestClassifier(60, min_samples_leaf=5, oob_score=True, random_state=0).fit(B_tr, s_tr)
cut = youden(s_tr, rf.oob_decision_function_[:, 1])

p = rf.predict_proba(B_te)[:, 1]
print(f"cut-off {cut:.3f}, AUC {roc_auc_score(s_te, p):.3f}")
print(f"accuracy {accuracy_score(s_te, p >= cut):.4f}")
