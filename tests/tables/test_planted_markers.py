"""Plant a marker in every cell, and search each shared output for those that few patients have."""

import re

import numpy as np
import pandas as pd
import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st
from sklearn.naive_bayes import GaussianNB

import leakcheck
from leakcheck.report.ci_formats.github import to_annotations
from leakcheck.report.ci_formats.junit import to_junit
from leakcheck.report.ci_formats.markdown import to_markdown
from leakcheck.report.ci_formats.sarif import to_sarif

PATIENTS = 60
MARKER = re.compile(r"zq[a-z]+\d+qz|(?<![\d.])73\d{2}37\b")
FEW = settings(max_examples=4, deadline=None, derandomize=True, phases=[Phase.generate])  # shrinking takes minutes
QUICK = {"models": GaussianNB(), "folds": 2, "repeats": 1, "rounds": 4, "jobs": 1}


def planted(seed, rows_each, few):
    """A table, and each row's patient. The first `few` patients share levels of their own, and have the outcome."""
    random = np.random.default_rng(seed)
    patient = np.repeat(np.arange(PATIENTS), np.where(np.arange(PATIENTS) < few, 8 * rows_each, rows_each))
    special, died = patient < few, (patient < few) | (patient % 3 == 0)
    levels = {
        "mrn": patient,
        "postcode": patient // few,
        "note": np.where(special, 0, 1 + patient % 2),
        "sex": np.where(special, 0, 1 + patient // 2 % 2),
        "site": np.where(special, 0, 1 + patient // 4 % 2),
        "drug": special * 1,
    }
    table = pd.DataFrame({name: [f"zq{name}{level}qz" for level in values] for name, values in levels.items()})
    risk = (random.random(len(patient)) + 0.3 * died) / 1.3
    return table.assign(
        dose=np.where(special, 739937, 730137), risk=risk, died=np.where(died, "zqy1qz", "zqy0qz")
    ), patient


def named(result):
    outputs = (leakcheck.to_json, leakcheck.to_html, to_markdown, to_sarif, to_junit, to_annotations)
    return {marker for output in outputs for marker in MARKER.findall(output(result))}


def common(table, patient):
    cells = table.astype(str).assign(patient=patient).melt("patient")
    return set(cells.groupby("value").patient.nunique().loc[lambda patients: patients >= 5].index)


tables = st.builds(planted, st.integers(0, 99), st.sampled_from([1, 3, 12]), st.integers(1, 4))


@FEW
@given(tables, st.sampled_from([None, "mrn"]), st.sampled_from(["died", "drug"]))
def test_score_names_no_level_of_few_patients(made, group, outcome):
    table, patient = made
    subgroups = ["postcode", "note", "sex", "site", "dose"]
    found = named(leakcheck.score(table, outcome, "risk", group=group, subgroup=subgroups))
    assert {"zqsex1qz", "730137"} <= found <= common(table, patient)


@FEW
@given(tables, st.booleans())
def test_study_names_no_level_of_few_patients(made, keep):
    table, patient = made
    options = {"keep": ["dose", "drug", "note"] * keep, "subgroup": ["sex", "dose", "postcode"], "site": "site"}
    found = named(leakcheck.study(table, "died", analyses=["stability", "features"], **options, **QUICK))
    assert "zqsex1qz" in found
    assert found <= common(table, patient)


@pytest.mark.parametrize("encoding", ["dummies", "bare dummies", "pivot"])
@settings(FEW, max_examples=2)
@given(made=tables)
def test_study_names_no_column_made_from_the_values_of_few_patients(made, encoding):
    table, patient = made
    text = table[["mrn", "postcode", "note", "sex"]]
    wide = pd.get_dummies(text, dtype=float, **({} if encoding == "dummies" else {"prefix": "", "prefix_sep": ""}))
    wide = wide.where(wide == 1).mul(table.risk, axis=0) if encoding == "pivot" else wide
    data = wide.assign(subject_id=patient, risk=table.risk, died=table.died)
    found = named(leakcheck.study(data, "died", analyses="features", **QUICK))
    assert "zqsex1qz" in found
    assert found <= common(table, patient)


def test_without_ids_no_personal_level_is_named():
    table, _ = planted(0, 12, 1)
    data = pd.get_dummies(table[["mrn", "postcode", "risk", "died"]], columns=["mrn"])
    result = leakcheck.study(data, "died", analyses="features", **QUICK)
    assert named(result) == {"zqy1qz"}
    assert ["may describe fewer than 5 patients", "60 columns named mrn_*"] in result.sections[0].tables[0].rows
    assert "mrn_zqmrn0qz" in result.private[0]
    with pytest.raises(leakcheck.InputError, match="may be one patient's"):
        leakcheck.score(data, "died", "risk", subgroup="postcode")
    with pytest.raises(leakcheck.InputError, match="may be one patient's"):
        leakcheck.study(data, "died", subgroup="postcode")
