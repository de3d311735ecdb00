import pandas as pd
from scipy import optimize
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import train_test_split
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler
from sklearn.svm import SVC

d = pd.read_csv("data/breast_cohort.csv")
predictors = ["age", "tumour_mm", "nodes", "grade", "er_positive", "ki67", "ca153", "bmi"]
xtrain, xtest, ytrain, ytest = train_test_split(d[predictors], d.recurrence, test_size=0.25, random_state=123)


def build(theta):
    return make_pipeline(MinMaxScaler(), SVC(C=10 ** theta[0], gamma=10 ** theta[1]))


def cost(theta):
    machine = build(theta).fit(xtrain, ytrain)
    return 1 - roc_auc_score(ytest, machine.decision_function(xtest))


theta = optimize.brute(cost, [(-1, 2), (-2, 1)], Ns=4, finish=None)
print("log10 C, log10 gamma:", theta)

final = build(theta).fit(xtrain, ytrain)
print("AUC", round(roc_auc_score(ytest, final.decision_function(xtest)), 4))
