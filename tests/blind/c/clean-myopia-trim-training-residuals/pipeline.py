from scipy.stats import sigmaclip
import numpy as np
import pandas as pd
from sklearn.linear_model import LinearRegression
from sklearn.metrics import r2_score

m = pd.read_csv("data/myopia.csv", index_col="pupil_id")
xs = list(m.columns[:-1])
m["role"] = np.random.default_rng(7).permuted(np.resize(["fit", "fit", "score"], len(m)))

learn = m[m.role == "fit"]
pilot = LinearRegression().fit(learn[xs], learn.elongation)
residual = learn.elongation - pilot.predict(learn[xs])
_, low, high = sigmaclip(residual.to_numpy(), 2.5, 2.5)
m = m.drop(residual.index[~residual.between(low, high)])

learn, score = m[m.role == "fit"], m[m.role == "score"]
final = LinearRegression().fit(learn[xs], learn.elongation)
print(f"R2 = {r2_score(score.elongation, final.predict(score[xs])):.4f}")
