import sys

SPLIT_SEED = int(sys.argv[1]) if len(sys.argv) > 1 else 1

import matplotlib.pyplot as plt
import pandas as pd
from sklearn.model_selection import train_test_split
from sklearn.preprocessing import RobustScaler
from sklearn.svm import SVC

df = pd.read_csv("data/proteomics.csv")
tr, te = train_test_split(df, test_size=0.35, stratify=df.responder, random_state=SPLIT_SEED)

tidy = tr.melt(id_vars=["sample_id", "responder"], var_name="protein", value_name="npx")

means = tidy.pivot_table(index="protein", columns="responder", values="npx")
effect = (means[1] - means[0]).abs()

signature = effect.nlargest(20).index.tolist()
plt.barh(signature, effect[signature])
plt.close()


scaler = RobustScaler()

A, B = scaler.fit_transform(tr[signature]), scaler.transform(te[signature])

svm = SVC(C=0.7).fit(A, tr.responder)
print(f"accuracy: {svm.score(B, te.responder):.4f}")
