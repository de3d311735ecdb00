from pathlib import Path

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy.signal import periodogram
from sklearn.model_selection import GroupKFold, cross_val_score
from sklearn.neighbors import KNeighborsClassifier

spectra, labels, sources = [], [], []
for path in sorted(Path("data/recordings").glob("*.csv")):
    subject, take, status = path.stem.split("_")
    windows = sliding_window_view(np.loadtxt(path, skiprows=1), 80)[::80]
    _, power = periodogram(windows, fs=40)
    spectra.extend(np.sqrt(power[:, 1:]))
    labels += [int(status == "tremor")] * len(windows)
    sources += [path.stem] * len(windows)

folds = GroupKFold(6, shuffle=True, random_state=2)
acc = cross_val_score(KNeighborsClassifier(3), np.array(spectra), np.array(labels), groups=sources, cv=folds)
print(f"{len(spectra)} windows")
print(f"accuracy {acc.mean():.4f}")
