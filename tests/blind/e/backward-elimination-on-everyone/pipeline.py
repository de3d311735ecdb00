import pandas as pd
import statsmodels.formula.api as smf
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import train_test_split

heart = pd.read_csv("data/heart.csv")
dev, val = train_test_split(heart, test_size=0.3, random_state=42)
terms = list(heart.columns[:-1])
while True:
    p = smf.logit("disease ~ " + " + ".join(terms), heart).fit(disp=0).pvalues.drop("Intercept")
    if p.max() < 0.01:
        break
    terms.remove(p.idxmax())
final = smf.logit("disease ~ " + " + ".join(terms), dev).fit(disp=0)
print("C statistic", round(roc_auc_score(val.disease, final.predict(val)), 4))
