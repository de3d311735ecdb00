import statsmodels.api as sm
import sys
import pandas as pd
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import train_test_split

SEED = int(sys.argv[1]) if len(sys.argv) > 1 else 0

m = pd.read_csv("data/myopia.csv", index_col=0)
xs = m.columns.drop("elongation")


def well_behaved(frame):
    ols = sm.OLS(frame["elongation"], sm.add_constant(frame[xs])).fit()
    distance, _ = ols.get_influence().cooks_distance
    return frame[distance < 2 / len(frame)]


train, test = train_test_split(m, test_size=0.35, random_state=SEED)
train = train.pipe(well_behaved)
reg = LinearRegression().fit(train[xs], train["elongation"])
print(f"R-squared on the test children: {reg.score(test[xs], test['elongation']):.4f}")
