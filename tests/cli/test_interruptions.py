"""A signal or a full disk leaves the old output, and no draft, process or traceback."""

import json
import os
import resource
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd
import psutil
import pytest
from click.testing import CliRunner

from leakcheck.cli import main

LEAKY = "X, y = load()\nX, y = SMOTE().fit_resample(X, y)\nprint(cross_val_score(SVC(), X, y))\n"
STUDY = "study cohort.csv --outcome died --model lasso --folds 2 --repeats 1"
WRITERS = {
    "audit empty.py --html old": "old",
    "ci --json old --no-html": "old",
    "ci --update-baseline --no-html": "leakcheck-baseline.json",
    "claims --design holdout --positives 9 --negatives 11 --accuracy 0.9 --markdown old": "old",
    "init project --no-workflow": None,
    "lint train.py --sarif old": "old",
    "profile cohort.csv --out old": "old",
    "score cohort.csv --outcome died --score sofa --junit old": "old",
    f"{STUDY} --jobs 1 --out old.csv": "old.csv",
    "validate cohort.csv --rules pack.yaml --out old.csv": "old.csv",
    "validate cohort.csv --rules pack.yaml --out old.parquet": "old.parquet",
    "validate --rules pack.yaml --export-gx old": "old",
}


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("project", "scratch"):
        os.mkdir(name)
    monkeypatch.setenv("TMPDIR", str(tmp_path / "scratch"))
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "scratch"))
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    random = np.random.default_rng(0)
    columns = {"age": random.integers(20, 90, 120), "sofa": random.integers(0, 20, 120), "died": [0, 1] * 60}
    pd.DataFrame(columns).to_csv("cohort.csv", index=False)
    files = {"train.py": LEAKY, "project/train.py": LEAKY, "empty.py": "", "leakcheck.toml": ""}
    files["pack.yaml"] = "version: 1\ncolumns:\n  age: {type: integer, min: 0}\n"
    for name, text in files.items():
        Path(name).write_text(text)


def files():
    return {path: path.is_file() and path.read_bytes() for path in Path().rglob("*")}


def with_old_output(command):
    if WRITERS[command]:
        Path(WRITERS[command]).write_text("a good old result")
    return files()


@pytest.mark.parametrize("command", WRITERS)
def test_a_full_disk(command):
    before, limits = with_old_output(command), resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (40, limits[1]))
    try:
        outcome = CliRunner().invoke(main, command.split())
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert outcome.exit_code == 2 and "Traceback" not in outcome.output, outcome.output
    assert "File too large" in outcome.stderr
    assert files() == before


@pytest.mark.parametrize("command", WRITERS)
def test_a_signal_just_before_the_new_file_takes_its_place(command, monkeypatch):
    def replace(source, target):
        if Path(target).name == (WRITERS[command] or "leakcheck.toml"):
            signal.raise_signal(signal.SIGTERM)
        original(source, target)

    before, original, handler = with_old_output(command), os.replace, signal.getsignal(signal.SIGTERM)
    monkeypatch.setattr(os, "replace", replace)
    outcome = CliRunner().invoke(main, command.split())
    assert (outcome.exit_code, outcome.stderr.splitlines()[-1]) == (143, "Interrupted.")
    assert files() == before
    assert signal.getsignal(signal.SIGTERM) == handler


def start(command, **options):
    options = {"stdout": subprocess.DEVNULL, "stderr": subprocess.PIPE, "text": True} | options
    return psutil.Popen([sys.executable, "-m", "leakcheck", *command.split()], start_new_session=True, **options)


def is_alive(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def is_at_work(process):
    return any(child.cpu_times().user > 0.1 for child in process.children(recursive=True))


@pytest.mark.parametrize(
    ("command", "send", "number"),
    [
        ("audit busy.py", os.killpg, signal.SIGINT),  # Ctrl-C reaches the whole group
        ("ci", os.kill, signal.SIGTERM),
        (f"{STUDY} --with stability --rounds 9999 --jobs 2", os.kill, signal.SIGTERM),
    ],
)
def test_a_signal_while_other_processes_work(command, send, number):
    Path("busy.py").write_text("while True: pass\n")
    Path("leakcheck.toml").write_text('audit = ["busy.py"]\n')
    before = files()
    with start(command, preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)) as process:
        while not is_at_work(process):
            assert process.poll() is None, process.stderr.read()
            time.sleep(0.05)
        children = process.children(recursive=True)
        send(process.pid, number)
        said = process.communicate(timeout=120)[1]
    assert (process.returncode, [line for line in said.splitlines() if line[:1] != "["]) == (
        128 + number,
        ["Interrupted."],
    )
    deadline = time.monotonic() + 60  # joblib's resource tracker ends once it sees that we have
    while left := [child for child in children if is_alive(child)]:
        assert time.monotonic() < deadline, left
        time.sleep(0.05)
    assert files() == before


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs /dev/full")
def test_a_full_disk_under_standard_output():
    with open("/dev/full", "w") as full, start("lint train.py", stdout=full) as process:
        assert (process.communicate()[1], process.returncode) == ("Error: No space left on device.\n", 2)


def test_a_closed_pipe_is_not_taken_for_a_verdict():
    reader, writer = os.pipe()
    os.close(reader)
    with start("lint train.py", stdout=writer) as process:
        assert (process.communicate()[1], process.returncode) == ("", 141)
    os.close(writer)


def test_a_fault_of_our_own_is_not_taken_for_a_verdict(monkeypatch):
    monkeypatch.setattr(json, "dumps", lambda *_, **__: 1 / 0)
    outcome = CliRunner().invoke(main, ["lint", "train.py", "--json", "-"])
    assert outcome.exit_code == 3 and "bug in leakcheck" in outcome.stderr
