"""An audit changes nothing of the author's, shares no patient's data, and leaves no process behind."""

import os
import signal
import subprocess
import sys
import time
from contextlib import suppress

import pandas as pd
import psutil
import pytest

import leakcheck
from leakcheck.report.html import to_html
from leakcheck.report.json_format import to_json

HOLDOUT = """
X_train, X_test, y_train, y_test = train_test_split(X, df.y, random_state=0)
model = LR().fit(X_train, y_train)
show(model, X_test, y_test)
"""
SCALED = "X = StandardScaler().fit_transform(df[F])" + HOLDOUT
HANGS_WITH_WORKERS = """
cross_val_score(LR(), df[F], df.y, cv=2, n_jobs=2)
import subprocess, sys, time
subprocess.Popen([sys.executable, "-c", "import time; time.sleep(300)", "the-last-worker"], start_new_session=True)
time.sleep(300)
"""
posix_only = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")


def contents(folder):
    return {path: path.is_file() and (path.read_bytes(), path.stat().st_mtime_ns) for path in folder.rglob("*")}


def test_the_authors_folder_is_unchanged(study):
    (study.folder / "model.pkl").write_text("the published model")
    study.write("FACTOR = 2", "helpers.py", "")
    writes = """
import joblib, os, shutil, sqlite3, helpers
joblib.dump(model, "model.pkl")
assert joblib.load("model.pkl").coef_.shape == (1, 6)
df.head(3).to_csv("cohort.csv")
os.makedirs("out/run"); np.save("out/run/X.npy", X)
df.to_sql("cohort", sqlite3.connect("study.db"))
shutil.move("visits.csv", "out"); os.remove("helpers.py")
"""
    script = study.write(SCALED + writes)
    before = contents(study.folder)
    result = leakcheck.audit(script)
    assert contents(study.folder) == before
    assert result.incomplete == [], result.private
    assert result.evaluations[0].corrected is not None


def test_windows_and_prompts_do_not_hang(study):
    shown = "import matplotlib\nmatplotlib.use('TkAgg')\nimport matplotlib.pyplot as plt\nplt.plot(df.a); plt.show()\n"
    result = study.audit(shown + "input('Go on?')\n" + SCALED, timeout=120)
    assert result.incomplete == []
    assert any("asked for input" in note for note in result.notes)


@pytest.fixture
def piped():
    """Makes standard input a pipe that stays open, and gives its other end."""
    kept, (reading, writing) = os.dup(0), os.pipe()
    os.dup2(reading, 0)
    with open(writing, "wb", buffering=0) as pipe:
        yield pipe
    os.dup2(kept, 0)
    os.close(kept), os.close(reading)


@pytest.mark.parametrize("reader", ["input()", "open(0).read()"])
def test_every_run_gets_the_same_standard_input(study, piped, reader):
    piped.write(b"a b\n")
    if reader != "input()":
        piped.close()
    result = study.audit(f"F = {reader}.split()\nassert F == ['a', 'b']\n" + SCALED)
    assert result.incomplete == []
    assert result.evaluations[0].corrected is not None


@pytest.mark.skipif(sys.platform != "linux", reason="needs fork")
def test_input_that_the_script_does_not_read_is_left_and_a_detached_child_is_not(study, piped):
    piped.write(b"the next script")
    result = study.audit("import os, time\nif not os.fork(): os.setsid(), time.sleep(300)\n" + SCALED)
    assert (result.incomplete, os.read(0, 99)) == ([], b"the next script")
    assert processes_in(study.folder) == []


def test_shared_outputs_hold_no_printed_text_error_value_or_patient_id(study):
    visits = pd.read_csv("visits.csv")
    (study.folder / "patients").mkdir()
    visits["patient_id"] = "MRN" + visits.patient_id.astype(str)
    for patient, rows in visits[:160].groupby("patient_id"):
        rows.to_csv(f"patients/{patient}.csv", index=False)
    loading = """
import glob, sys, warnings
df = pd.concat([pd.read_csv(file) for file in sorted(glob.glob("patients/*.csv"))], ignore_index=True)
print(df); print(df, file=sys.stderr); warnings.warn(df.patient_id[0])
"""
    result = study.audit(loading + SCALED + "open(df.patient_id[5] + '.txt')")
    assert "group-overlap" in {finding.rule for finding in result.findings}
    assert "MRN90001" in "".join(result.private)
    assert "MRN9" not in to_json(result)
    assert "MRN9" not in to_html(result)


def processes_in(folder):
    found = []
    for process in psutil.process_iter():
        with suppress(psutil.Error):
            if process.pid != os.getpid() and process.cwd() == str(folder):
                found.append(" ".join(process.cmdline()))
    return found


def eventually(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not condition() and time.monotonic() < deadline:
        time.sleep(0.2)
    return condition()


@posix_only
@pytest.mark.parametrize("stop", ["SIGINT", "SIGTERM", "timeout"])
def test_a_stopped_audit_leaves_no_process_and_no_scratch_folder(study, tmp_path_factory, stop):
    scratch = tmp_path_factory.mktemp("scratch")
    command = [sys.executable, "-m", "leakcheck", "audit", study.write(HANGS_WITH_WORKERS)]
    with subprocess.Popen(
        command + ["--timeout", "4"] * (stop == "timeout"),
        env={**os.environ, "TMPDIR": str(scratch)},
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # a background job inherits SIG_IGN
    ) as audit:
        try:
            awaited = "server.py" if stop == "timeout" else "the-last-worker"
            assert eventually(lambda: any(awaited in line for line in processes_in(study.folder)))
            if stop != "timeout":
                audit.send_signal(getattr(signal, stop))
            assert audit.wait(120) == {"SIGINT": 130, "SIGTERM": 143, "timeout": 3}[stop]
        finally:
            audit.kill()
    assert eventually(lambda: not processes_in(study.folder), 10), processes_in(study.folder)
    assert list(scratch.iterdir()) == []


def test_n_jobs_gives_the_same_audit(study):
    code = "print(cross_val_score(LR(), StandardScaler().fit_transform(df[F]), df.y, cv=2, n_jobs={}).mean())"
    parallel = study.audit(code.format(2))
    assert parallel.incomplete == []
    assert parallel.evaluations == study.audit(code.format(1)).evaluations


POOLS = {
    "fork": "multiprocessing.get_context('fork').Pool(1).map(leaky, [0])",
    "spawn": "multiprocessing.get_context('spawn').Pool(1).map(leaky, [0])",
    "executor": "list(futures.ProcessPoolExecutor(1).map(leaky, [0]))",
    "threads": "list(futures.ThreadPoolExecutor(2).map(leaky, [0, 1]))",
    "joblib": "joblib.Parallel(2)(joblib.delayed(leaky)(n) for n in [0])",
    "subprocess": "subprocess.run([sys.executable, '-c', 'import study; study.leaky(0)'], check=True)",
}


@posix_only
@pytest.mark.parametrize("pool", POOLS)
def test_a_leak_in_a_worker_never_passes(study, pool):
    result = study.audit(f"""
        import joblib, multiprocessing, subprocess, sys
        from concurrent import futures
        def leaky(seed):
            copied = pd.concat([df, df[df.y == 1]])
            return cross_val_score(LR(), copied[F], copied.y, cv=KFold(2, shuffle=True, random_state=seed)).mean()
        if __name__ == "__main__":
            print(cross_val_score(LR(), df[F], df.y, cv=2))
            {POOLS[pool]}
    """)
    found = "resample-before-split" in {finding.rule for finding in result.findings}
    assert found or any("other processes" in gap for gap in result.incomplete)
