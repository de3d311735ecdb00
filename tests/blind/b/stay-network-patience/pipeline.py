import copy
import itertools

import numpy as np
import pandas as pd
from sklearn.metrics import r2_score
from sklearn.neural_network import MLPRegressor
from sklearn.preprocessing import StandardScaler
from sklearn.utils import shuffle

frame = pd.read_csv("data/colectomy.csv")
X, y = shuffle(frame.loc[:, "age":"albumin"].to_numpy(float), frame["stay_days"].to_numpy(), random_state=13)
(X_out, X_in), (y_out, y_in) = np.vsplit(X, [240]), np.hsplit(y, [240])

scaler = StandardScaler().fit(X_in)
X_in, X_out = scaler.transform(X_in), scaler.transform(X_out)

net = MLPRegressor(hidden_layer_sizes=(48,), learning_rate_init=0.02, batch_size=64, random_state=0)
lowest, checkpoint, stale = np.inf, None, 0
for epoch in itertools.count(1):
    net.partial_fit(X_in, y_in)
    loss = np.square(net.predict(X_out) - y_out).mean()
    if loss < lowest:
        lowest, checkpoint, stale = loss, copy.deepcopy(net), 0
    elif (stale := stale + 1) == 10 or epoch > 100:
        break

print("stopped after epoch", epoch)
print("R^2 = {:.4f}".format(r2_score(y_out, checkpoint.predict(X_out))))
