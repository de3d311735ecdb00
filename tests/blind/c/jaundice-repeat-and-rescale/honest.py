import sys
import pandas as pd
from sklearn.model_selection import train_test_split
from sklearn.preprocessing import MinMaxScaler
from sklearn.svm import SVC

SEED = int(sys.argv[1]) if len(sys.argv) > 1 else 42

raw = pd.read_csv("data/jaundice.csv").dropna(subset="tcb")
FEATURES = ["gest_weeks", "weight_g", "tcb"]
scaler = MinMaxScaler()


def prepare(frame, learn=True):
    if not learn:
        return scaler.transform(frame[FEATURES]), frame.phototherapy
    frame = frame.loc[frame.index.repeat(1 + 4 * frame.phototherapy)]
    return scaler.fit(frame[FEATURES]).transform(frame[FEATURES]), frame.phototherapy


first, second = train_test_split(raw, test_size=0.3, stratify=raw.phototherapy, random_state=SEED)
X1, y1 = prepare(first)
X2, y2 = prepare(second, learn=False)
svm = SVC(C=2).fit(X1, y1)
print(f"accuracy {svm.score(X2, y2):.4f}")
