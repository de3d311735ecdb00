import sys
import pandas as pd
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import train_test_split
from sklearn.svm import SVC

from imblearn.combine import SMOTEENN
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import PowerTransformer

SPLIT_SEED = int(sys.argv[1]) if len(sys.argv) > 1 else 12

data = pd.read_csv("data/antenatal_screening.csv").drop(columns="mother_id")
first, second = train_test_split(data, test_size=0.35, stratify=data.preeclampsia, random_state=SPLIT_SEED)

prep = make_pipeline(SimpleImputer(strategy="median"), PowerTransformer())
X, y = SMOTEENN(random_state=0).fit_resample(prep.fit_transform(first.drop(columns="preeclampsia")), first.preeclampsia.to_numpy())

svm = SVC(C=0.5).fit(X, y)
print("ROC AUC:", round(roc_auc_score(second.preeclampsia, svm.decision_function(prep.transform(second.drop(columns="preeclampsia")))), 4))
