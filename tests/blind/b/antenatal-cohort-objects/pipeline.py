import pandas as pd
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import train_test_split
from sklearn.svm import SVC

from cohort import Cohort

data = pd.read_csv("data/antenatal_screening.csv").drop(columns="mother_id")
first, second = train_test_split(data, test_size=0.35, stratify=data.preeclampsia, random_state=12)

training = Cohort(first)
testing = Cohort(second)

svm = SVC(C=0.5).fit(training.X, training.y)
print("ROC AUC:", round(roc_auc_score(testing.y, svm.decision_function(testing.X)), 4))
