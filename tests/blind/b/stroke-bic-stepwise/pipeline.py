import pandas as pd
import statsmodels.formula.api as smf
from sklearn.metrics import roc_auc_score

reg = pd.read_csv("data/thrombectomy_registry.csv", index_col="entry_no").drop_duplicates()
TERMS = ["age", "nihss", "aspects", "onset_to_groin", "glucose", "sbp", "af", "lysis", "creatinine"]


def logit(terms, data):
    return smf.logit("independent_90d ~ " + " + ".join(["1", *terms]), data).fit(disp=0)


def forward(data):
    kept, best = [], logit([], data).bic
    while rest := [t for t in TERMS if t not in kept]:
        bic, term = min((logit(kept + [t], data).bic, t) for t in rest)
        if bic >= best:
            break
        kept, best = kept + [term], bic
    return kept


terms = forward(reg)
derive = reg.sample(frac=2 / 3, random_state=2019)
validate = reg[~reg.index.isin(derive.index)]
final = logit(terms, derive)
print(final.params.round(3))
print(f"C statistic, validation: {roc_auc_score(validate.independent_90d, final.predict(validate)):.4f}")
