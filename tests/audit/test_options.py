"""The options of an audit, and the examples."""

import functools
import os
import subprocess
import sys
import venv
from pathlib import Path

import pandas as pd
import pytest

import leakcheck
from leakcheck.audit import command
from leakcheck.audit.run.interpreter import find_interpreter
from leakcheck.audit.run.processes import Runs
from leakcheck.errors import InputError

EXAMPLES = Path(__file__).parents[2] / "examples"
HOLDOUT = """
X_train, X_test, y_train, y_test = train_test_split(df[F], df.y, test_size=0.4, random_state=0)
show(LR().fit(X_train, y_train), X_test, y_test)
"""
ENCODED = """
df["e"] = df.lab.fillna(df.lab.median())
df["f"] = df.groupby("ward").y.transform("mean")
"""
PACK = f"""
version: 1
name: cohort
roles: {{outcome: y}}
tables:
  cohort:
    file: cohort.csv
    rows: 400
    columns:
      a: {{range: [0, 12]}}
      y: {{type: integer, categories: [0, 1], required: yes}}
      lab: {{range: [0, 30], observed: {{missing: 0.3}}}}
      ward: {{type: text, categories: {[f"w{n}" for n in range(40)]}}}
""" + "".join(f"      {name}: {{range: [0, 30]}}\n" for name in "bcdef")


def leaks(result):
    named = ("-before-split", "labels-in-features")
    return {(f.rule, f.line) for f in result.findings if f.rule.endswith(named)}


def auroc(result, arm):
    return getattr(result.evaluations[0], arm)["auroc"].value


def thorough_tables(result):
    (section,) = (section for section in result.sections if section.key == "thorough")
    return {table.title: table.rows for table in section.tables}


@pytest.mark.parametrize("loader", ["pd.read_csv", "np.loadtxt"])
def test_a_missing_file_suggests_the_map(study, loader):
    script = study.write(f"import numpy as np, pandas as pd\n{loader}('/home/ann/data/cohort.csv')", prelude="")
    result = leakcheck.audit(script)
    assert "--map" in result.incomplete[0]
    assert "Try: --map '/home/ann/data/cohort.csv=cohort.csv'" in result.private


def test_map_redirects_a_folder_of_the_authors_machine(study):
    script = study.write(r"df = pd.read_csv(r'C:\Users\ann\cohort.csv')" + HOLDOUT)
    done = study.command("audit", script, "--map", r"C:\Users\ann=.")
    assert done.returncode == 0, done.stdout


def test_without_fork_the_audit_is_the_same(study, monkeypatch):
    forked = study.audit(ENCODED + HOLDOUT)
    monkeypatch.setattr(command, "Runs", functools.partial(Runs, fork=False))
    assert study.audit(ENCODED + HOLDOUT) == forked
    assert forked.evaluations[0].corrected is not None


@pytest.mark.parametrize("variable", ["LEAKCHECK_OLDEST_PYTHON", "LEAKCHECK_NEWEST_PYTHON"])
@pytest.mark.parametrize("script", [EXAMPLES / "diabetes_progression.py", "study.py"], ids=["example", "pandas"])
def test_another_interpreter_gives_the_same_findings(study, variable, script):
    python = os.environ.get(variable) or pytest.skip(f"{variable} is not set")
    study.write(ENCODED + HOLDOUT)
    there, here = leakcheck.audit(script, python=python), leakcheck.audit(script)
    assert there.incomplete == [], there.private
    assert leaks(there) == leaks(here) != set()
    assert auroc(there, "corrected") == pytest.approx(auroc(here, "corrected"), abs=0.02)
    assert there.evaluations[0].proof == here.evaluations[0].proof
    version = subprocess.check_output([python, "-V"], text=True).split()[1]
    assert there.provenance.versions["python"] == version


def test_an_interpreter_without_numpy_is_refused(study):
    venv.create("bare", symlinks=sys.platform != "win32")
    with pytest.raises(InputError, match="No module named 'numpy'"):
        study.audit(HOLDOUT, python="bare")


@pytest.mark.skipif(sys.platform == "win32", reason="the stand-in interpreters are shell scripts")
def test_the_default_interpreter_is_the_active_one_or_the_projects(study, monkeypatch):
    for folder, status in (("active", 0), ("conda", 0), (".venv", 0), ("bare", 1)):
        Path(folder, "bin").mkdir(parents=True)
        Path(study.write(f"#!/bin/sh\nexit {status}", f"{folder}/bin/python", "")).chmod(0o755)
    Path("code").mkdir(), study.write("", "code/study.py")
    monkeypatch.delitem(sys.modules, "ipykernel", raising=False)

    def chosen(**variables):
        for name in ("VIRTUAL_ENV", "CONDA_PREFIX", "CONDA_DEFAULT_ENV"):
            monkeypatch.setenv(name, variables.get(name, ""))
        path, note = find_interpreter(None, "code/study.py")
        return Path(path).parts[-3], note.removeprefix("The script ran in the ")

    assert chosen(VIRTUAL_ENV="active", CONDA_PREFIX="conda") == ("active", "active virtual environment (active).")
    assert chosen(CONDA_PREFIX="conda") == ("conda", "active conda environment (conda).")
    assert chosen() == chosen(CONDA_PREFIX="conda", CONDA_DEFAULT_ENV="base") == (".venv", "project's .venv.")
    assert chosen(VIRTUAL_ENV="bare")[1].startswith("project's .venv. There is no Python 3.9 or later with numpy in")


def test_thorough_weighs_repeats_and_shuffles_a_holdout(study):
    result = study.audit(ENCODED + HOLDOUT, thorough=True)
    tables = thorough_tables(result)
    shares = {rule: above for rule, _, above in tables["Each leak's own share"]}
    assert shares["labels-in-features"] == pytest.approx(result.evaluations[0].inflation["auroc"].value, abs=0.02)
    assert abs(shares["fit-before-split"]) < 0.01
    written, repaired, inflation = (row[1:] for row in tables["Over repeated splits"])
    assert inflation[0] == pytest.approx(written[0] - repaired[0], abs=0.002)
    assert 0 < inflation[1] < inflation[0] < inflation[2]
    assert [score > 0.6 for _, score in tables["On shuffled outcomes"]] == [True] * 3


def test_clean_code_is_at_chance_on_shuffled_outcomes(study):
    result = study.audit(HOLDOUT, thorough=True)
    scores = [score for _, score in thorough_tables(result)["On shuffled outcomes"]]
    assert auroc(result, "reported") > 0.7
    assert sum(scores) / 3 == pytest.approx(0.5, abs=0.08)


def test_rules_check_the_table_that_the_script_read(study):
    result = study.audit(HOLDOUT, rules=study.write(PACK, "pack.yaml", ""))
    outside = (pd.read_csv("cohort.csv").a > 12).sum()
    assert any(str(outside) in f.message and "cohort.csv" in str(f.file) for f in result.findings)


def test_a_stand_in_finds_the_leaks_without_the_data_and_quotes_no_score(study):
    os.remove("cohort.csv")
    pack = study.write(PACK, "pack.yaml", "")
    result = study.audit(ENCODED + HOLDOUT, stand_in=pack)
    assert {rule for rule, _ in leaks(result)} == {"fit-before-split", "labels-in-features"}
    assert (result.exit_status, result.evaluations) == (1, [])
    assert study.audit(HOLDOUT, stand_in=pack).exit_status == 0


def test_the_baseline_study_is_added(study):
    result = study.audit(HOLDOUT, baseline_study=True)
    assert result.exit_status == 0
    assert [bool(section.tables) for section in result.sections] == [True]


def test_the_leaky_example_is_repaired_to_the_honest_one():
    leaky = leakcheck.audit(EXAMPLES / "leaky_study.py", thorough=True)
    honest = leakcheck.audit(EXAMPLES / "honest_study.py")
    printed = subprocess.check_output([sys.executable, "-B", EXAMPLES / "honest_study.py"], text=True)
    assert (leaky.exit_status, honest.exit_status) == (1, 0)
    assert auroc(leaky, "reported") > 0.99
    assert printed == f"AUROC {auroc(leaky, 'corrected'):.4f}\n" == f"AUROC {auroc(honest, 'reported'):.4f}\n"
    tables = thorough_tables(leaky)
    shares = {rule: share for rule, _, share in tables["Each leak's own share"]}
    assert shares["resample-before-split"] > 0.3 and abs(shares["fit-before-split"]) < 0.1
    assert tables["Over repeated splits"][2][2] > 0.3
    assert [score > 0.95 for _, score in tables["On shuffled outcomes"]] == [True] * 3


def test_the_example_on_real_patients_is_inflated():
    result = leakcheck.audit(EXAMPLES / "diabetes_progression.py")
    assert leaks(result) == {("resample-before-split", 13)}
    assert result.evaluations[0].inflation["auroc"].low > 0.05
