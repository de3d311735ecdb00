import pickle

import pandas as pd
from sklearn.linear_model import ElasticNetCV
from sklearn.metrics import r2_score
from sklearn.model_selection import train_test_split
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler


class Study:
    inputs = ["maternal_age", "height_cm", "booking_kg", "parity", "smoker", "scan_ac_mm", "scan_fl_mm", "scan_hc_mm"]

    def __init__(self, path):
        self.data = pd.read_csv(path, sep="\t")
        self.model = make_pipeline(StandardScaler(), ElasticNetCV(l1_ratio=0.9, cv=3))

    def learn(self, rows):
        self.model.fit(rows[self.inputs], rows["birthweight_g"])
        return self.model

    def run(self, seed):
        train, test = train_test_split(self.data, test_size=0.3, random_state=seed)
        self.observed = test["birthweight_g"]
        self.expected = self.learn(train).predict(test[self.inputs])
        self.release = pickle.dumps(self.learn(self.data))
        return self


if __name__ == "__main__":
    study = Study("data/fetal_growth.tsv").run(31)
    print("release model:", len(study.release), "bytes")
    print(f"hold-out R2 {r2_score(study.observed, study.expected):.4f}")
