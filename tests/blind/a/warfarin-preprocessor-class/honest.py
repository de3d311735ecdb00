import sys

SPLIT_SEED = int(sys.argv[1]) if len(sys.argv) > 1 else 18

import pandas as pd
from sklearn.linear_model import HuberRegressor
from sklearn.metrics import r2_score
from sklearn.model_selection import ShuffleSplit
from sklearn.preprocessing import PowerTransformer


class Preprocessor:
    continuous = ["age", "height", "weight", "creatinine"]
    discrete = ["vkorc1", "cyp2c9", "amiodarone"]

    def __init__(self):
        self.power = PowerTransformer().set_output(transform="pandas")

    def __call__(self, frame):
        if not hasattr(self.power, "lambdas_"):
            self.power.fit(frame[self.continuous])
        return self.power.transform(frame[self.continuous]).join(frame[self.discrete])


clinic = pd.read_csv("data/warfarin.csv")
first, second = next(ShuffleSplit(1, test_size=0.2, random_state=SPLIT_SEED).split(clinic))
train, test = clinic.take(first), clinic.take(second)

prepare = Preprocessor()
huber = HuberRegressor(max_iter=400).fit(prepare(train), train.weekly_dose)
guess = huber.predict(prepare(test))
print("r-squared", round(r2_score(test.weekly_dose, guess), 4))
