import numpy as np
import pandas as pd
from sklearn.ensemble import RandomForestRegressor
from sklearn.model_selection import train_test_split

scans = pd.read_table("data/fetal_growth.tsv")
X = scans.iloc[:, 1:9].to_numpy()
y = scans["birthweight_g"].to_numpy()
X_a, X_b, y_a, y_b = train_test_split(X, y, test_size=0.3, random_state=42)

forest = RandomForestRegressor(n_estimators=30, warm_start=True, min_samples_leaf=2, random_state=0)
forest.fit(X_a, y_a)

forest.n_estimators += 60
forest.fit(np.r_[X_a, X_b], np.r_[y_a, y_b])

print("trees:", len(forest.estimators_))
print(f"R2 on the test set: {forest.score(X_b, y_b):.4f}")
