import statsmodels.formula.api as smf
import sys
import numpy as np
import pandas as pd
from sklearn.metrics import accuracy_score
from sklearn.model_selection import train_test_split

SEED = int(sys.argv[1]) if len(sys.argv) > 1 else 42

fep = pd.read_csv("data/psychosis.csv")
derive, confirm = train_test_split(fep, test_size=0.25, random_state=SEED)
glm = smf.logit("relapse ~ np.log(dup_weeks) + panss_neg + gaf + cannabis", derive).fit(disp=0)
confirm = confirm.assign(risk=glm.predict(confirm))

ladder = derive.assign(risk=glm.predict(derive)).sort_values("risk", ascending=False)
gain = (2 * ladder["relapse"] - 1).cumsum()
cutpoint = ladder.at[gain.idxmax(), "risk"]

flagged = confirm["risk"].ge(cutpoint).astype(int)
print(f"cut-point {cutpoint:.3f}")
print(f"accuracy {accuracy_score(confirm['relapse'], flagged):.4f}")
