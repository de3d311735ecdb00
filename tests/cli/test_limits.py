"""Input past a stated limit is refused by name, in a process that has little memory and CPU time."""

import json
import os
import resource
import subprocess
import sys
from pathlib import Path

import pytest

MEMORY, CPU_SECONDS = 500_000_000, 10


def notebook(*cells):
    return json.dumps({"cells": [{"cell_type": "code", "source": cell} for cell in cells]})


def sparse(name):
    Path(name).touch()
    os.truncate(name, 20 * MEMORY)


PROGRAMS = {
    "huge script": ("a.py", sparse, "limit is 1 MB"),
    "huge notebook": ("a.ipynb", sparse, "limit is 200 MB"),
    "much code": ("a.ipynb", notebook(*["x = 1\n" * 1000] * 200), "limit is 1 MB"),
    "many cells": ("a.ipynb", notebook(*[""] * 10_001), "limit is 10,000"),
    "deep notebook": ("a.ipynb", "[" * 1_000_000, "nests too deeply"),
    "long sum": ("a.py", "x = 1" + " + 1" * 401, "400 levels"),
    "endless signs": ("a.py", "x = " + "-" * 900_000 + "1", "400 levels"),
    "long chain": ("a.ipynb", notebook("x" + ".f()" * 100_000), "400 levels"),
    "pipe": ("a.py", os.mkfifo, "pipe or device"),
}
GATES = {
    "huge configuration": ("leakcheck.toml", sparse, "limit is 1 MB"),
    "deep list": ("leakcheck.toml", "lint = " + "[" * 900_000, "too deeply"),
    "deep key": ("leakcheck.toml", "a." * 400_000 + "a = 1", "32 parts"),
    "deep quoted key": ("leakcheck.toml", "x = {" + '"a" . ' * 100_000 + "a = 1}", "32 parts"),
    "huge baseline": ("leakcheck-baseline.json", sparse, "limit is 20 MB"),
    "deep baseline": ("leakcheck-baseline.json", "[" * 1_000_000, "not a leakcheck baseline"),
}


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def make(name, content):
    content(name) if callable(content) else Path(name).write_text(content)


def capped(*arguments, memory=MEMORY):
    def cap():
        resource.setrlimit(resource.RLIMIT_AS, (memory, memory))
        resource.setrlimit(resource.RLIMIT_CPU, (CPU_SECONDS, CPU_SECONDS))

    environment = os.environ | {"OPENBLAS_NUM_THREADS": "1"}
    done = subprocess.run([sys.executable, *arguments], preexec_fn=cap, env=environment, capture_output=True, text=True)
    return done.returncode, done.stdout + done.stderr


def assert_refused(arguments, status, name, cause):
    got, said = capped("-m", "leakcheck", *arguments)
    assert got == status and "Traceback" not in said, said
    assert any(name in line and cause in line for line in said.splitlines()), said


@pytest.mark.parametrize(("command", "status"), [("lint", 3), ("audit", 2)])
@pytest.mark.parametrize("case", PROGRAMS)
def test_a_program(case, command, status):
    name, content, cause = PROGRAMS[case]
    make(name, content)
    assert_refused([command, name], status, name, cause)


@pytest.mark.parametrize("case", ["huge script", "endless signs"])
def test_a_local_module(case):
    name, content, cause = PROGRAMS[case]
    make(name, content)
    make("train.py", "import a")
    assert_refused(["lint", "train.py"], 3, name, cause)


@pytest.mark.parametrize("line", ["X = X - X.mean()", "if X.a: v{0} = 1", "cross_val_score(m, scale(X), y)"])
def test_code_that_would_take_lint_quadratic_time(line):
    make("a.py", "X = pd.read_csv('a')\ny = X.y\n" + "".join(line.format(n) + "\n" for n in range(3000)))
    assert_refused(["lint", "a.py"], 3, "a.py", "500,000 steps")


@pytest.mark.parametrize("case", GATES)
def test_the_gates_files(case):
    name, content, cause = GATES[case]
    make("leakcheck.toml", "")
    make(name, content)
    assert_refused(["ci"], 2, name, cause)


@pytest.mark.parametrize(("text", "cause"), [("'[' * 10**6", "nests too deeply"), ("' ' * 10**8", "limit is 50 MB")])
def test_a_saved_result(text, cause):
    last_line = capped("-c", f"import leakcheck; leakcheck.from_json({text})")[1].splitlines()[-1]
    assert "InputError" in last_line and cause in last_line


def test_running_out_of_memory_is_no_verdict():
    make("a.ipynb", "[" + "[]," * 5_000_000 + "[]]")
    assert capped("-m", "leakcheck", "lint", "a.ipynb", memory=MEMORY // 3) == (
        3,
        "Error: The memory ran out. Give the command more, or a smaller input.\n",
    )
