from imblearn.under_sampling import EditedNearestNeighbours
from imblearn.pipeline import make_pipeline as chain
from scipy.stats import trim_mean
import sys
import pandas as pd
from sklearn.impute import SimpleImputer
from sklearn.model_selection import StratifiedKFold, cross_val_score
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

SEED = int(sys.argv[1]) if len(sys.argv) > 1 else 42

nb = pd.read_csv("data/jaundice.csv", index_col="baby_id")
y = nb.pop("phototherapy")
nb["weight_g"] /= 1000
nb["tcb"] /= 17.1
print(y.value_counts())
fill = SimpleImputer(strategy=lambda v: trim_mean(v, 0.1))
clf = chain(fill, EditedNearestNeighbours(n_neighbors=5), StandardScaler(), KNeighborsClassifier(15))
folds = StratifiedKFold(5, shuffle=True, random_state=SEED)
print(round(cross_val_score(clf, nb, y, cv=folds, scoring="roc_auc").mean(), 4))
