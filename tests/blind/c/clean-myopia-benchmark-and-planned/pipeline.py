from dataclasses import dataclass
import numpy as np
import pandas as pd
from sklearn.linear_model import LinearRegression, Ridge
from sklearn.metrics import r2_score
from sklearn.model_selection import GridSearchCV, train_test_split
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler


@dataclass
class Study:
    train: pd.DataFrame
    test: pd.DataFrame

    def evaluate(self, estimator, columns):
        estimator.fit(self.train[columns], self.train["elongation"])
        return r2_score(self.test["elongation"], estimator.predict(self.test[columns]))


children = pd.read_csv("data/myopia.csv")
study = Study(*train_test_split(children, test_size=0.3, random_state=123))

benchmark = study.evaluate(LinearRegression(), ["age", "sphere"])
search = GridSearchCV(make_pipeline(StandardScaler(), Ridge()), {"ridge__alpha": np.geomspace(0.1, 100, 4)}, cv=4)
planned = study.evaluate(search, ["age", "sphere", "axial_mm", "outdoor_h", "near_h", "myopic_parents"])
print(f"benchmark {benchmark:.4f}; tuning score {search.best_score_:.4f}")
print(f"planned model {planned:.4f}")
