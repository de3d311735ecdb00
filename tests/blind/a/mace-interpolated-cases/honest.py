import sys

SPLIT_SEED = int(sys.argv[1]) if len(sys.argv) > 1 else 8

import numpy as np
import pandas as pd
from scipy.spatial import cKDTree
from sklearn.ensemble import RandomForestClassifier
from sklearn.model_selection import StratifiedKFold


def enrich(A, b, rng):
    events = A[b == 1]
    need = int((b == 0).sum() - len(events))
    _, near = cKDTree(events).query(events, k=4)
    base = rng.integers(len(events), size=need)
    mate = near[base, rng.integers(1, 4, size=need)]
    new = events[base] + rng.random((need, 1)) * (events[mate] - events[base])
    return np.vstack([A, new]), np.append(b, np.ones(need, int))


def main():
    d = pd.read_csv("data/cardio.csv")
    A = d.loc[:, "bmi":"egfr"].assign(age=d.age).values
    b = d.mace.values
    rng = np.random.default_rng(5)
    acc = []
    for i, j in StratifiedKFold(4, shuffle=True, random_state=SPLIT_SEED).split(A, b):
        rf = RandomForestClassifier(30, random_state=0).fit(*enrich(A[i], b[i], rng))
        acc.append(rf.score(A[j], b[j]))
    print(f"mean accuracy = {np.mean(acc):.4f}")


if __name__ == "__main__":
    main()
