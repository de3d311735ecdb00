import pandas as pd
from scipy.stats import ks_2samp
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.metrics import accuracy_score
from sklearn.model_selection import train_test_split

labs = pd.read_csv("data/hepatectomy_labs.csv").query("analyte == 'lactate'")
base = pd.read_csv("data/hepatectomy_patients.csv")

curve = labs.pivot(index="patient_id", columns="hour", values="value").add_prefix("lactate_")
study = base.merge(curve, left_on="patient_id", right_index=True, validate="1:1")
cols = ["resected_pct", "cirrhosis", *curve.columns]
build, check = train_test_split(study, test_size=0.4, stratify=study.liver_failure, random_state=18)

lda = LinearDiscriminantAnalysis().fit(build[cols], build.liver_failure)
score = lda.decision_function(check[cols])

failed = check.liver_failure.to_numpy() == 1
ks = ks_2samp(score[failed], score[~failed])
cutoff = ks.statistic_location
print(f"KS {ks.statistic:.3f} at {cutoff:.3f}")
print(f"Correctly classified: {accuracy_score(check.liver_failure, score > cutoff):.4f}")
