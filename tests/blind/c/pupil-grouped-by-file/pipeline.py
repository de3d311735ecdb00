from pathlib import Path
from numpy.lib.stride_tricks import sliding_window_view
import numpy as np
from sklearn.model_selection import GroupKFold, cross_val_score
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

rows, labels, owner = [], [], []
for path in sorted(Path("data/pupil").glob("*.csv")):
    trace = np.loadtxt(path, skiprows=1)
    for w in sliding_window_view(trace, 50)[::50]:
        rows.append([w.mean(), w.std(), np.abs(np.diff(w)).mean(), np.abs(np.diff(w, 2)).mean()])
        labels.append(int("adhd" in path.stem))
        owner.append(path.stem)

splitter = GroupKFold(5, shuffle=True, random_state=42)
model = make_pipeline(StandardScaler(), KNeighborsClassifier(3))
acc = cross_val_score(model, np.array(rows), np.array(labels), groups=owner, cv=splitter)
print(f"window accuracy: {acc.mean():.4f}")
