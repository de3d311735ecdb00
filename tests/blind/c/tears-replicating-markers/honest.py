import sys
import pandas as pd
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

SEED = int(sys.argv[1]) if len(sys.argv) > 1 else 1

df = pd.read_csv("data/tear_proteins.csv").drop(columns="donor")
discovery = df.groupby("dry_eye").sample(frac=0.6, random_state=SEED)
validation = df.drop(discovery.index)
def log_fold(part):
    return part.groupby("dry_eye").mean().diff().iloc[-1]

shift = log_fold(discovery)
candidates = shift.abs().nlargest(50).index
agreement = (shift * shift)[candidates]
markers = agreement.nlargest(15).index.tolist()
clf = make_pipeline(StandardScaler(), LogisticRegression(C=0.2))
clf.fit(discovery[markers], discovery.dry_eye)
print("validation accuracy", round(clf.score(validation[markers], validation.dry_eye), 4))
