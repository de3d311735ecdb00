import pandas as pd
from sklearn.linear_model import ElasticNet
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils import shuffle

w = shuffle(pd.read_csv("data/warfarin.csv", index_col=0), random_state=24)
y = w.pop("weekly_dose")
w["bsa"] = w.eval("(height * weight / 3600) ** 0.5")

model = make_pipeline(StandardScaler(), ElasticNet(alpha=0.1))
model.fit(w.iloc[:-120], y.iloc[:-120])
held_out = model.score(w.iloc[-120:], y.iloc[-120:])

model.fit(w, y)
print(pd.Series(model[-1].coef_ / model[0].scale_, index=w.columns).round(3).to_string())
print(f"held-out R-squared: {held_out:.4f}")
