import sys

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.base import clone
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier

from leakcheck.analyses import yardstick
from leakcheck.analyses.baseline import baseline
from leakcheck.analyses.conformal import conformal
from leakcheck.analyses.external import across_sites, on_other_table
from leakcheck.analyses.features import features as feature_analysis
from leakcheck.analyses.missingness import missingness
from leakcheck.analyses.outcomes import outcomes
from leakcheck.analyses.patterns import MissingPatternClassifier, find_subgroups, route
from leakcheck.analyses.setups import setups
from leakcheck.analyses.stability import fuse, stability
from leakcheck.result import Evaluation, Metric, Place

MEMORISER = KNeighborsClassifier(3)  # turns any leak into a high score


def number(cell):
    return float(cell.split()[0].rstrip("%"))


@pytest.fixture(scope="module")
def shuffled(cohort):
    features, outcome = cohort(800)
    return features, np.random.default_rng(1).permutation(outcome)


def test_on_shuffled_labels_only_resampling_before_the_split_beats_chance(shuffled, quick, table_of):
    rows = table_of(setups(*shuffled, MEMORISER, run=quick).section, "AUROC under")
    assert len(rows) == 4
    for name, row in rows.items():
        assert [number(row["After the split"]), number(row["No resampling"])] == pytest.approx([0.5, 0.5], abs=0.07)
        assert (number(row["Before the split (leaky)"]) > 0.62) == (name != "Random undersampling")


def test_on_shuffled_labels_every_analysis_scores_at_chance(shuffled, quick, table_of):
    features, outcome = shuffled
    tables = [
        (baseline(features, outcome, [MEMORISER, "lasso"], run=quick), "Models"),
        (stability(features, outcome, MEMORISER, rounds=4, shap=False, run=quick), "Models over"),
        (missingness(features, outcome, MEMORISER, run=quick), "Ways to handle"),
        (across_sites(features, outcome, MEMORISER, sites=np.arange(800) % 3, run=quick), "Scores of"),
        (outcomes(features, {"a": outcome, "b": outcome[::-1]}, MEMORISER, run=quick), "Scores by"),
    ]
    aurocs = [number(row["AUROC"]) for one, title in tables for row in table_of(one.section, title).values()]
    assert aurocs == pytest.approx([0.5] * 12, abs=0.07)
    summary = feature_analysis(features, outcome, run=quick).section.text[0]
    assert summary.startswith("0 of 7 features")
    assert "too weak" in summary
    assert number(table_of(conformal(*shuffled, MEMORISER, run=quick).section, "Prediction")["All"]["Multiple"]) > 75


def test_a_resampler_that_refuses_the_table_is_named(cohort, quick):
    analysis = setups(cohort(101)[0], np.arange(101) % 2, GaussianNB(), run=quick)
    assert list(analysis.unchecked) == ["setups: ADASYN"]


def test_fusion_follows_the_worked_example_of_its_paper():
    votes, died = np.array([0.08, 0.4, 0, 1, 27 / 30, 3 / 30, 0.89]), np.array([1, 0, 0, 1, 0, 0, 1])
    assert fuse(votes, died, 0.9).tolist() == ["FN", "MIXED", "TN", "TP", "FP", "TN", "MIXED"]
    assert fuse(np.array([0.5]), np.array([1]), 0.5).tolist() == ["MIXED"]


def test_stability_finds_planted_exceptions_and_the_feature_behind_them(cohort, quick, table_of):
    features, outcome = cohort(300, signal=2)
    order = np.argsort(features["lactate"].to_numpy())
    outcome[order[:5]], outcome[order[-5:]] = 1, 0
    analysis = stability(features, outcome, ["lasso", LogisticRegression()], rounds=8, run=quick)
    group = analysis.per_row["stability_group"]
    assert (set(group[order[:5]]), set(group[order[-5:]])) == ({"FN"}, {"FP"})
    assert next(iter(table_of(analysis.section, "SHAP importance by group"))) == "lactate"
    strata = table_of(analysis.section, "Results by subgroup")
    assert strata["sex: F"]["Rows"] == (features["sex"] == "F").sum()
    assert sum(row["Rows"] for name, row in strata.items() if name.startswith("age")) == 300
    assert np.sum([series.y for series in analysis.section.charts[0].series], axis=0) == pytest.approx(1)


def test_stability_needs_no_extra(cohort, quick, table_of, monkeypatch):
    for extra in ("xgboost", "shap"):
        monkeypatch.setitem(sys.modules, extra, None)
    importance = table_of(stability(*cohort(200), rounds=4, run=quick).section, "SHAP importance by model")
    assert max(importance, key=lambda name: float(importance[name]["Gradient boosting"][:-1])) == "lactate"


def test_subgroups_win_where_the_pattern_reverses_an_effect(quick):
    random = np.random.default_rng(0)
    values, measured = random.normal(size=(400, 2)), random.random(400) < 0.5
    outcome = (np.where(measured, 3, -3) * values[:, 0] + random.normal(size=400)) > 0
    values[~measured, 1] = np.nan
    assert "subgroup beats iterative" in missingness(values, outcome, LogisticRegression(), run=quick).section.text[0]


def test_an_unseen_pattern_goes_to_the_nearest_subgroup():
    values = np.random.default_rng(0).normal(size=(200, 4))
    values[100:, 2:] = np.nan
    model = clone(MissingPatternClassifier(LogisticRegression())).fit(values, np.where(values[:, 0] > 0, "yes", "no"))
    unseen = np.array([[3, np.nan, 0, 0], [-3, 0, np.nan, 0], [3, np.nan, np.nan, np.nan], [np.nan] * 4])
    assert model.route(unseen).tolist() == [0, 1, 1, 1]
    assert model.predict(unseen[:3]).tolist() == ["yes", "no", "yes"]
    assert model.predict_proba(unseen).sum(axis=1) == pytest.approx(1)


@given(seed=st.integers(0, 10_000), least=st.integers(20, 100))
def test_subgroups_keep_to_their_size_limits(seed, least):
    random = np.random.default_rng(seed)
    missing, labels = random.random((300, 8)) < random.uniform(0.3, 0.6, 8), np.arange(300) % 2
    columns = find_subgroups(missing, labels, least, 2 * least)
    subgroup = route(missing, columns)
    complete = ~(missing & columns[subgroup]).any(axis=1)
    sizes = np.bincount(subgroup[complete])
    assert sizes.min() >= least
    assert sizes[0] <= 2 * least
    assert (~complete).sum() < least or np.bincount(labels[~complete], minlength=2).min() < 5


@pytest.mark.parametrize("confidence", [0.8, 0.95])
def test_conformal_coverage_holds_within_each_class(cohort, quick, confidence):
    features, outcome = cohort(8000, intercept=-3)
    sets = conformal(features, outcome, GaussianNB(), confidence=confidence, run=quick).per_row["prediction_set"]
    for label, name in enumerate(("no outcome", "outcome")):
        assert np.isin(sets[outcome == label], [name, "both"]).mean() == pytest.approx(confidence, abs=0.03)


def test_too_few_calibration_rows_are_said(cohort, quick):
    assert "lower --confidence" in conformal(*cohort(100), GaussianNB(), run=quick).section.text[2]


@pytest.mark.parametrize("offset", [0, -2])
def test_external_validation_warns_only_of_a_real_shift(cohort, quick, offset):
    (home, home_outcome), (away, away_outcome) = cohort(800), cohort(600, seed=1)
    both = pd.concat([home, away.assign(lactate=away["lactate"] + offset)])
    outcome, external = np.r_[home_outcome, away_outcome], np.arange(1400) >= 800
    analysis = on_other_table(both, outcome, GaussianNB(), external=external, run=quick)
    assert [finding.rule for finding in analysis.findings] == (["external-drop"] if offset else [])
    expected = "1 of 5 features shifted, most of all lactate." if offset else "No feature shifted clearly."
    assert analysis.section.text[2] == expected


def test_a_patient_at_two_sites_is_not_trained_on(cohort, quick):
    features, outcome = cohort(400, signal=0)
    patient = np.r_[np.arange(400), np.arange(200)]
    sites = np.r_[np.arange(400) % 3, (np.arange(200) + 1) % 3]
    nearest = KNeighborsClassifier(1)
    analysis = across_sites(features.iloc[patient], outcome[patient], nearest, sites=sites, groups=patient, run=quick)
    assert analysis.evaluations[0].reported["auroc"].value == pytest.approx(0.5, abs=0.08)


def test_importance_finds_the_features_that_carry_risk(cohort, quick, table_of):
    rows = table_of(feature_analysis(*cohort(1000), run=quick).section, "Permutation")
    assert list(rows)[:2] == ["lactate", "ward"]
    assert rows["lactate"]["Steady"] == "yes"


def test_separate_models_win_where_the_outcomes_pull_apart(cohort, quick):
    features, _ = cohort()
    targets = {"high": features["lactate"] > 3, "low": features["lactate"] < 1}
    assert "separate models beats" in outcomes(features, targets, LogisticRegression(), run=quick).section.text[0]


def test_the_yardstick_flags_a_score_far_above_it_and_no_other(cohort, quick, monkeypatch):
    features, outcome = cohort()
    fast = ["lasso", GaussianNB()]
    monkeypatch.setattr(yardstick, "baseline", lambda *rows, run, **rest: baseline(*rows, fast, run=quick, **rest))

    def compare(auroc, task="binary"):
        claim = Evaluation("model", task, {"auroc": auroc}, place=Place("train.py", 9))
        return yardstick.compare(claim, features.to_numpy(), np.where(outcome, "dead", "alive"), None)

    (finding,), _ = compare(Metric(0.99, 0.98, 1))
    assert (finding.rule, finding.line) == ("above-yardstick", 9)
    assert compare(Metric(0.85, 0.8, 0.9))[0] == []
    assert compare(Metric(0.95, 0.7, 1))[0] == []
    assert "No baseline was run" in compare(Metric(0.99), "multiclass")[1].text[0]


def test_sites_that_differ_only_in_their_patients_show_no_drop(cohort, quick):
    features, outcome = cohort(1500)
    sites = pd.qcut(features["lactate"], 3, labels=False)  # within a site, patients are harder to tell apart
    analysis = across_sites(features, outcome, LogisticRegression(), sites=sites, run=quick)
    internal, external = (number(row[3]) for row in analysis.section.tables[0].rows)
    assert external == pytest.approx(internal, abs=0.02)
