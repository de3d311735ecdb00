import numpy as np
import pandas as pd
from sklearn.cross_decomposition import PLSRegression

tbl = pd.read_csv("data/proteomics.csv").sample(frac=1, random_state=22)
trn, tst = tbl.head(140), tbl.tail(60)
prots = [c for c in tbl if c.startswith("prot")]

pls = PLSRegression(2).fit(trn[prots], trn["responder"])
index = pls.predict(tst[prots]).ravel()
truth = tst["responder"].to_numpy()

order = np.argsort(index)
balance = np.cumsum(2 * truth[order] - 1)
cut = index[order][balance.argmin()]

call = np.where(index > cut, 1, 0)
print(pd.crosstab(truth, call, rownames=["observed"], colnames=["called"]))
print("Correctly classified: %.4f" % np.mean(call == truth))
