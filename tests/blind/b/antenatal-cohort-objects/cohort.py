from dataclasses import dataclass

import pandas as pd
from imblearn.combine import SMOTEENN
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import PowerTransformer


@dataclass
class Cohort:
    frame: pd.DataFrame
    outcome: str = "preeclampsia"

    def __post_init__(self):
        prep = make_pipeline(SimpleImputer(strategy="median"), PowerTransformer())
        X = prep.fit_transform(self.frame.drop(columns=self.outcome))
        self.X, self.y = SMOTEENN(random_state=0).fit_resample(X, self.frame[self.outcome].to_numpy())
