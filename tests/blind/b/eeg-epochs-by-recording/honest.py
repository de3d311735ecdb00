import sys
from pathlib import Path

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy.signal import periodogram
from sklearn.ensemble import RandomForestClassifier
from sklearn.model_selection import GroupKFold, cross_val_score

SPLIT_SEED = int(sys.argv[1]) if len(sys.argv) > 1 else 0

spectra, diagnosis, source = [], [], []
for path in sorted(Path("data/eeg").glob("*.csv")):
    trace = np.loadtxt(path, delimiter=",", skiprows=1)
    epochs = sliding_window_view(trace, 128, axis=0)[::64]
    _, power = periodogram(epochs, fs=64, window="hann")
    bands = np.add.reduceat(power[..., 2:50], np.arange(0, 48, 3), axis=-1)
    spectra.append(np.log(bands).reshape(len(epochs), -1))
    diagnosis += [int(path.stem.endswith("epilepsy"))] * len(epochs)
    source += [path.stem.split("_")[0]] * len(epochs)

X = np.vstack(spectra)
cv = GroupKFold(5, shuffle=True, random_state=SPLIT_SEED)
forest = RandomForestClassifier(40, random_state=0)
acc = cross_val_score(forest, X, np.array(diagnosis), groups=source, cv=cv)
print(f"{len(X)} epochs, accuracy {acc.mean():.4f}")
