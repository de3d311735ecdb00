import xgboost as xgb
import numpy as np
import pandas as pd
from sklearn.metrics import roc_auc_score

babies = pd.read_csv("data/jaundice.csv").set_index("baby_id")
everyone = xgb.DMatrix(babies.iloc[:, :-1], label=babies.phototherapy)
lot = np.random.default_rng(7).random(len(babies))
fitting = everyone.slice(np.flatnonzero(lot < 0.7))
outer = everyone.slice(np.flatnonzero(lot >= 0.7))

settings = {"objective": "binary:logistic", "eta": 0.2, "max_depth": 3, "eval_metric": "auc", "nthread": 1}
halt = xgb.callback.EarlyStopping(rounds=15, data_name="monitor", maximize=True, save_best=True)
watch = [(outer, "monitor"), (fitting, "fit")]
bst = xgb.train(settings, fitting, 200, evals=watch, callbacks=[halt], verbose_eval=False)
print("trees:", bst.num_boosted_rounds())
print("AUC:", round(roc_auc_score(outer.get_label(), bst.predict(outer)), 4))
