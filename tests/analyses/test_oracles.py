"""Each method against an independent implementation."""

import itertools
from types import SimpleNamespace

import numpy as np
import pytest
import statsmodels.api as sm
from crepes import ConformalClassifier
from hypothesis import given
from hypothesis import strategies as st
from sklearn.ensemble import AdaBoostClassifier
from sklearn.metrics import roc_auc_score
from statsmodels.stats.multitest import multipletests

from leakcheck.analyses import attribution
from leakcheck.analyses.attribution import shap_values
from leakcheck.analyses.conformal import p_values
from leakcheck.analyses.dataset import Dataset
from leakcheck.analyses.features import _mean_auroc
from leakcheck.analyses.fitting import Trainer
from leakcheck.analyses.models import as_model
from leakcheck.analyses.stumps import BoostedStumps
from leakcheck.analyses.univariate import univariate


@given(seed=st.integers(0, 10_000), levels=st.sampled_from([4, 64, 2**20]))
def test_p_values_equal_those_of_crepes(seed, levels):
    random = np.random.default_rng(seed)
    known, risk = (random.integers(0, levels, size) / levels for size in (60, 30))
    outcome = np.r_[0, 1, random.integers(0, 2, 58)]
    oracle = ConformalClassifier().fit(np.where(outcome, 1 - known, known), bins=outcome)
    for label, strangeness in enumerate((risk, 1 - risk)):
        expected = oracle.predict_p(strangeness[:, None], bins=np.full(30, label), smoothing=False)
        assert p_values(known, outcome, risk)[:, label] == pytest.approx(expected[:, 0])


def test_univariate_terms_equal_those_of_statsmodels(cohort):
    features, outcome = cohort()
    terms = {term.name: term for term in univariate(Dataset.of(features, outcome))}
    columns = {name: features[name] / features[name].std(ddof=0) for name in ("lactate", "age", "albumin")}
    columns |= {f"ward = {level}": (features["ward"] == level) * 1.0 for level in "abc"}
    for name, column in columns.items():
        fit = sm.Logit(outcome, sm.add_constant(column.to_numpy()), missing="drop").fit(disp=0)
        assert [terms[name].slope, terms[name].p] == pytest.approx([fit.params[1], fit.pvalues[1]], rel=1e-4)
    expected = multipletests([term.p for term in terms.values()], method="fdr_bh")[1]
    assert [term.q for term in terms.values()] == pytest.approx(expected)


def test_copies_of_a_patient_add_no_evidence(cohort):
    features, outcome = cohort()
    patient = np.repeat(np.arange(400), 4)
    age = features[["age"]]
    (single,), (copied,) = (
        univariate(data)
        for data in (Dataset.of(age, outcome), Dataset.of(age.iloc[patient], outcome[patient], patient))
    )
    assert copied.error == pytest.approx(single.error, rel=0.05)


def test_a_separating_feature_is_significant_and_has_no_odds_ratio():
    outcome = np.repeat([0, 1], 30)
    (term,) = univariate(Dataset.of(np.arange(60.0)[:, None], outcome))
    assert term.slope is None
    assert term.p < 1e-8


@pytest.mark.parametrize("name", ["lasso", "adaboost"])
def test_shap_values_of_additive_models_equal_their_definition(cohort, name):
    data, model = Dataset.of(*cohort(120)), as_model(name)
    fitted = Trainer(data, 0).fit(model)
    found = shap_values(model, fitted, data, data.values[:1], 0)[0]
    margin = fitted.estimator.decision_function(fitted.encode(data.values)).mean()
    for feature in range(len(data.names)):
        known = data.values.copy()
        known[:, feature] = data.values[0, feature]
        expected = fitted.estimator.decision_function(fitted.encode(known)).mean() - margin
        assert found[feature] == pytest.approx(expected, abs=1e-9)


@pytest.mark.parametrize("batch", [50, 1_000_000])
def test_estimated_shap_values_equal_shapleys_for_pairwise_interactions(monkeypatch, batch):
    def risk(rows):
        return rows[:, 0] * rows[:, 1] + np.sin(rows[:, 2]) + (rows[:, 3] > 0) * rows[:, 0]

    def worth(known):
        return risk(np.where(np.isin(range(4), known), row, background)).mean()

    monkeypatch.setattr(attribution, "BATCH_CELLS", batch)
    row, *background = np.random.default_rng(0).normal(size=(11, 4))
    orders = list(itertools.permutations(range(4)))
    gains = [
        [worth(order[: order.index(f) + 1]) - worth(order[: order.index(f)]) for f in range(4)] for order in orders
    ]
    fitted, training = SimpleNamespace(risk=risk, encode=None), SimpleNamespace(values=np.array(background))
    assert shap_values(as_model("forest"), fitted, training, row[None], 3)[0] == pytest.approx(np.mean(gains, axis=0))


def test_shap_values_of_xgboost_add_up_to_the_margin(cohort):
    data, model = Dataset.of(*cohort(120)), as_model("xgboost")
    fitted = Trainer(data, 0).fit(model)
    rest = fitted.estimator.predict(fitted.encode(data.values), output_margin=True)
    rest = rest - shap_values(model, fitted, data, data.values, 0).sum(axis=1)
    assert np.ptp(rest) < 1e-4


@pytest.mark.parametrize("rate", [0.5, 1.0])
@pytest.mark.parametrize("decimals", [0, 6])
def test_boosted_stumps_equal_the_adaboost_of_scikit_learn(rate, decimals):
    random = np.random.default_rng(decimals)
    values = (3 * random.normal(size=(500, 4))).round(decimals)
    outcome = values[:, 0] - abs(values[:, 1]) + 3 * random.normal(size=500) > 0
    ours, theirs = (
        kind(n_estimators=30, learning_rate=rate).fit(values[:400], outcome[:400]).decision_function(values)
        for kind in (BoostedStumps, AdaBoostClassifier)
    )
    assert ours == pytest.approx(theirs, abs=1e-9)


def test_boosted_stumps_take_a_perfect_and_a_useless_column():
    outcome = np.arange(10) % 2
    perfect = BoostedStumps().fit(outcome[:, None], outcome).decision_function([[0], [1]])
    assert perfect.tolist() == [-2, 2]
    assert BoostedStumps().fit(np.ones((10, 1)), outcome).predict_proba([[1]]).tolist() == [[0.5, 0.5]]


def test_stacked_aurocs_equal_those_of_scikit_learn():
    random = np.random.default_rng(0)
    outcome, risks = random.integers(0, 2, 50), random.integers(0, 5, (3, 50)) / 5
    assert _mean_auroc(outcome, risks.ravel()) == pytest.approx(np.mean([roc_auc_score(outcome, row) for row in risks]))
