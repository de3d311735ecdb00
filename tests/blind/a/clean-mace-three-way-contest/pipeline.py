import numpy as np
import pandas as pd
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.ensemble import AdaBoostClassifier
from sklearn.metrics import get_scorer
from sklearn.naive_bayes import GaussianNB

df = pd.read_csv("data/cardio.csv").select_dtypes(exclude=["object", "str"])
role = np.random.default_rng(29).choice(["fit", "pick", "report"], len(df), p=[0.55, 0.2, 0.25])
data = {name: (g.drop(columns="mace"), g["mace"]) for name, g in df.groupby(role)}

auc = get_scorer("roc_auc")
entrants = {
    "lda": LinearDiscriminantAnalysis(),
    "bayes": GaussianNB(),
    "ada": AdaBoostClassifier(n_estimators=30, random_state=0),
}
test_scores = pd.Series({k: auc(m.fit(*data["fit"]), *data["pick"]) for k, m in entrants.items()})
print(test_scores.round(3).to_string())

best = entrants[test_scores.idxmax()]
print(test_scores.idxmax(), "AUC:", round(auc(best, *data["report"]), 4))
