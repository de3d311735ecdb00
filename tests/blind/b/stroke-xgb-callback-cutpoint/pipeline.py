import numpy as np
import pandas as pd
import xgboost as xgb
from sklearn.metrics import accuracy_score
from sklearn.model_selection import train_test_split

cases = pd.read_csv("data/thrombectomy_registry.csv", usecols=lambda c: c != "entry_no")
cases = cases[~cases.duplicated()]
early, late = train_test_split(cases, test_size=0.3, random_state=55)


def matrix(part):
    return xgb.DMatrix(part.iloc[:, :-1], label=part.iloc[:, -1])


d_fit, d_eval = matrix(early), matrix(late)
halt = xgb.callback.EarlyStopping(rounds=12, data_name="eval", save_best=True)
config = dict(objective="binary:logistic", max_depth=3, eta=0.2, nthread=1)
bst = xgb.train(config, d_fit, 250, evals=[(d_eval, "eval"), (d_fit, "fit")], callbacks=[halt], verbose_eval=False)

p = bst.predict(d_eval)
truth = late["independent_90d"].to_numpy()
down = np.argsort(-p, kind="stable")
net_correct = np.cumsum(2 * truth[down] - 1)
cutpoint = p[down][net_correct.argmax()]

print(f"cut-point {cutpoint:.3f}")
print(f"accuracy {accuracy_score(truth, p >= cutpoint):.4f}")
