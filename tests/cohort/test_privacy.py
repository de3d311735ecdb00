"""Marked values are planted in every cell. No shared output may hold one that belongs to under five patients."""

import json
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from hypothesis import example, given, settings
from hypothesis import strategies as st

import leakcheck
from leakcheck.cli import main

FORMATS = ("json", "html", "sarif", "junit", "markdown")
PATIENTS = 40
TEXTS = ("site", "unit", "status", "note", "patient_id", "score", "seen")


def plant(seed, rare, rows_each, is_outcome_rare):
    """The first `rare` patients have `rows_each` rows each, and a level of their own in every column."""
    random = np.random.default_rng(seed)
    who = random.permutation(np.concatenate([np.repeat(np.arange(rare), rows_each), np.arange(rare, PATIENTS)]))
    is_rare = who < rare

    def levels(name, usual):
        return np.where(is_rare, f"Zq{name}rare", usual)

    stays = pd.DataFrame(
        {
            "stay_id": 7_654_000 + np.arange(len(who)),
            "patient_id": [f"{'ZQXV'[i % 4]}qid{7919 * (i + 3)}" for i in who],
            "site": levels("site", np.where(who % 2, "Zqnorth", "Zqsouth")),
            "unit": levels("unit", np.where(who == PATIENTS - 1, "Zqundeclared", "Zqward")),
            "status": np.where(is_rare if is_outcome_rare else who % 2, "Zqdead", "Zqalive"),
            "note": [f"Zqnote {i} fell" for i in who],
            "score": levels("score", (who % 7).astype(str)),
            "seen": levels("seen", "2020-01-01"),
            "dose": np.where(is_rare, 8642.0, np.nan),
        }
    )
    return stays.join(pd.get_dummies(stays.site, prefix="at", dtype=int))


def secrets(stays):
    patients = {name: stays.groupby(name).patient_id.nunique() for name in (*TEXTS, "stay_id")}
    rare = [str(level) for counts in patients.values() for level in counts.index[counts < 5]]
    return [level for level in rare if len(level) > 1] + ["8642"]


def leaked(stays, *command):
    run = CliRunner().invoke(main, list(map(str, command)))
    assert run.exit_code in (0, 1), run.output
    shared = run.output + "".join(Path(word).read_text() for word in command if str(word).endswith(".out"))
    return [secret for secret in secrets(stays) if secret in shared], shared


def pack(has_role, action):
    """As an author might write it from the data, with the rare levels declared."""
    columns = {
        "stay_id": "integer",
        "site": {"categories": ["Zqnorth", "Zqsouth", "Zqsiterare"]},
        "unit": {"categories": ["Zqward", "Zqunitrare"], "artefact": action},
        "status": {"categories": ["Zqalive", "Zqdead"]},
        "note": {"pattern": "[0-9]+", "artefact": "warn"},
        "score": {"range": [0, 5], "artefact": "warn"},
        "seen": {"type": "date", "artefact": "warn"},
        "dose": {"max": 10, "artefact": "warn"},
    }
    roles = {"outcome": "status", "event": "Zqdead"}
    if has_role:
        roles["patient"], columns["patient_id"] = "patient_id", "text"
    checks = [{"rule": "dose < 1", "when": "site == 'Zqsiterare'", "artefact": "warn"}]
    return {"roles": roles, "key": "stay_id", "columns": columns, "checks": checks}


PLANTED = st.builds(plant, st.integers(0, 9), st.integers(1, 4), st.sampled_from([1, 12, 60]), st.booleans())


@settings(max_examples=8)
@given(PLANTED, st.booleans(), st.sampled_from(["fail", "warn", "exclude", "set missing"]))
@example(plant(0, 4, 12, True), False, "exclude")
def test_no_output_of_validate_names_a_rare_level(stays, has_role, action):
    schema = {"score": {"dtype": "int64", "coerce": True, "checks": {"less_than": 5}}, "note": {"unique": True}}
    schema["unit"] = {"checks": {"isin": ["Zqward", "Zqunitrare"]}}
    with tempfile.TemporaryDirectory() as folder:
        table, rules = Path(folder, "stays.csv"), Path(folder, "rules.json")
        stays.to_csv(table, index=False)
        outputs = [word for name in FORMATS for word in (f"--{name}", Path(folder, f"{name}.out"))]
        for content, shown in [
            (pack(has_role, action), "site: Zqnorth"),
            ({"schema_type": "dataframe", "columns": schema}, "wrong-type"),
        ]:
            rules.write_text(json.dumps(content))
            found, shared = leaked(stays, "validate", table, "--rules", rules, "--github", *outputs)
            assert found == []
            assert shown in shared


@settings(max_examples=10)
@given(PLANTED, st.booleans())
@example(plant(0, 1, 60, True), True)
def test_no_profile_names_a_rare_level(stays, is_patient_apart):
    with tempfile.TemporaryDirectory() as folder:
        if is_patient_apart:  # only a join tells whose a stay is
            stays[["stay_id", "patient_id"]].to_csv(Path(folder, "links.csv"), index=False)
        stays.drop(columns=["patient_id"] * is_patient_apart).to_csv(Path(folder, "stays.csv"), index=False)
        found, shared = leaked(stays, "profile", folder, "--outcome", "status")
    assert found == []
    assert "at_Zqnorth" in shared


def test_a_level_is_named_from_five_patients_on(write):
    rules = write("p.yaml", "columns: {site: {categories: [a, b]}}")
    for patients, demand, levels in [(4, "the listed categories", ["site: b"]), (5, "a, b", ["site: a", "site: b"])]:
        sites = ["a"] * 2 * patients + ["b"] * 10 + ["c"]
        result = leakcheck.validate(pd.DataFrame({"site": sites, "subject": np.arange(len(sites)) // 2}), rules)
        assert result.findings[0].message.startswith(f'"site is one of {demand}"')
        assert [row[0] for row in result.sections[1].tables[0].rows[1:]] == levels


def test_rare_conditions_are_not_taken_for_one_hot_columns():
    frame = pd.DataFrame({"has_aids": np.arange(50) == 0, "has_lymphoma": np.arange(50) == 1})
    frame = frame.assign(smoker_yes=frame.has_aids, smoker_no=~frame.has_aids)
    assert all(name in leakcheck.profile(frame) for name in frame)


def test_a_profile_names_no_column_of_a_pivot_or_of_bare_dummies():
    long = pd.DataFrame({"mrn": [f"Zq{i}" for i in range(30)], "dose": np.arange(30) + 1.5})
    for wide in (pd.get_dummies(long.mrn), long.pivot(columns="mrn", values="dose").add_prefix("dose_")):
        assert "Zq" not in leakcheck.profile(wide.assign(age=long.dose))


def test_every_command_counts_the_same_patients(write):
    ids = [f"{100 + i // 2}{'.0' * (i % 2)}" for i in range(40)] + ["unknown", "unknown"]
    stays = pd.DataFrame({"patient_id": ids, "risk": np.arange(42) / 42, "died": np.arange(42) % 2})
    rules = "roles: {patient: patient_id}\ncolumns: {patient_id: text, risk: number}\n"
    assert leakcheck.score(stays, outcome="died", score=["risk"]).evaluations[0].samples["reported"].patients == 22
    assert "of 22 patient(s)" in leakcheck.validate(stays, write("p.yaml", rules)).notes[0]
    assert "distinct: 20" in leakcheck.profile(stays[["patient_id"]])
    first = write("q.yaml", rules + "exclusions: [{step: First, first_stay: patient_id, order_by: risk}]")
    assert "20 rows of 20 patient(s)" in leakcheck.validate(stays, first).notes[0]
    with pytest.raises(leakcheck.InputError, match="rounded"):
        leakcheck.validate(stays.assign(patient_id="1.23457E+17"), first)


@pytest.mark.parametrize("has_id", [True, False])
def test_a_table_for_each_patient_is_not_profiled(has_id):
    frames = [
        pd.DataFrame({"rhythm": [f"kind {i}"] * 30} | {"patient_id": 70 + i} if has_id else {"hr": [60 + i] * 30})
        for i in range(5)
    ]
    with pytest.raises(leakcheck.InputError, match="one patient's"):
        leakcheck.profile({f"p{70 + i}": frame for i, frame in enumerate(frames)})


def test_a_table_for_each_year_is_profiled():
    assert "stays_2019" in leakcheck.profile(
        {f"stays_{year}": pd.DataFrame({"hr": [60.5]}) for year in range(2015, 2020)}
    )


def test_the_rows_of_one_stay_count_as_one_patient(write):
    stays = np.repeat(np.arange(13), 30)
    frame = pd.DataFrame({"id": range(len(stays)), "stay_id": stays, "rhythm": np.where(stays, "sinus", "torsades")})
    result = leakcheck.validate(frame, write("p.yaml", "columns: {rhythm: {categories: [sinus, torsades]}}"))
    for shared in (leakcheck.to_json(result), leakcheck.profile(frame)):
        assert ("sinus" in shared, "torsades" in shared) == (True, False)
