import sys

SPLIT_SEED = int(sys.argv[1]) if len(sys.argv) > 1 else 22

import numpy as np
import pandas as pd
from sklearn.cross_decomposition import PLSRegression

tbl = pd.read_csv("data/proteomics.csv").sample(frac=1, random_state=SPLIT_SEED)
trn, tst = tbl.head(140), tbl.tail(60)
prots = [c for c in tbl if c.startswith("prot")]

pls = PLSRegression(2).fit(trn[prots], trn["responder"])
index = pls.predict(tst[prots]).ravel()
truth = tst["responder"].to_numpy()

own = pls.predict(trn[prots]).ravel()
order = np.argsort(own)
balance = np.cumsum(2 * trn["responder"].to_numpy()[order] - 1)
cut = own[order][balance.argmin()]

call = np.where(index > cut, 1, 0)
print(pd.crosstab(truth, call, rownames=["observed"], colnames=["called"]))
print("Correctly classified: %.4f" % np.mean(call == truth))
