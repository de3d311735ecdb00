"""Time the stability analysis, without SHAP, against a plain serial scikit-learn loop with the same models.

python benchmarks/study.py [--rows 4000] [--columns 60] [--decimals 2] [--rounds 100]

Each contestant runs as its own process, so its time includes imports, reading the table and starting workers.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd


def make_table(path, rows, columns, decimals):
    random = np.random.default_rng(0)
    values = random.normal(size=(rows, columns))
    logit = -2.4 + 0.5 * values[:, :5].sum(axis=1) + 0.5 * values[:, 0] * values[:, 1]
    values[random.random(values.shape) < 0.15] = np.nan
    table = pd.DataFrame(values.round(decimals)).add_prefix("x")
    table.assign(died=(random.logistic(size=rows) < logit).astype(int)).to_csv(path, index=False)


def plain_loop(features, outcome, rounds):
    """One fit to choose each model's threshold on training rows, and one to predict. It builds no report."""
    from sklearn.base import clone
    from sklearn.ensemble import AdaBoostClassifier
    from sklearn.impute import SimpleImputer
    from sklearn.metrics import roc_curve
    from sklearn.model_selection import StratifiedShuffleSplit, train_test_split
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import StandardScaler

    from leakcheck.analyses.models import as_models

    lasso, boosting, stumps = (model.fresh(0) for model in as_models(["lasso", "boosting", "adaboost"]))
    estimators = [lasso, boosting, AdaBoostClassifier(**stumps.get_params())]
    X, y = features.to_numpy(), outcome.to_numpy()
    flagged, seen = np.zeros(len(y)), np.zeros(len(y))
    for seed, (train, test) in enumerate(StratifiedShuffleSplit(rounds, test_size=0.25, random_state=0).split(X, y)):
        fit, validation = train_test_split(train, test_size=0.25, stratify=y[train], random_state=seed)
        for estimator in estimators:
            pipeline = make_pipeline(SimpleImputer(strategy="median"), StandardScaler(), clone(estimator))
            risk = pipeline.fit(X[fit], y[fit]).predict_proba(X[validation])[:, 1]
            false_alarms, hits, thresholds = roc_curve(y[validation], risk)
            risk = pipeline.fit(X[train], y[train]).predict_proba(X[test])[:, 1]
            flagged[test] += risk >= thresholds[np.argmax(hits - false_alarms)]
            seen[test] += 1
    return flagged / np.maximum(seen, 1)


def through_python(features, outcome, rounds):
    from leakcheck.analyses.stability import stability

    return stability(features, outcome, rounds=rounds, shap=False)


def timed(command):
    before, start = os.times(), time.perf_counter()
    subprocess.run([sys.executable, *command], check=True, capture_output=True)
    after = os.times()
    return time.perf_counter() - start, sum(after[2:4]) - sum(before[2:4])


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=4000)
    parser.add_argument("--columns", type=int, default=60)
    parser.add_argument("--decimals", type=int, default=2, help="more of them give a tree more cuts to try")
    parser.add_argument("--rounds", type=int, default=100)
    parser.add_argument("--contestant", nargs=2, help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.contestant:
        name, path = options.contestant
        table = pd.read_csv(path)
        {"plain": plain_loop, "python": through_python}[name](table.drop(columns="died"), table["died"], options.rounds)
        return
    with tempfile.TemporaryDirectory() as folder:
        path = str(Path(folder) / "cohort.csv")
        make_table(path, options.rows, options.columns, options.decimals)
        rounds = ["--rounds", str(options.rounds)]
        study = ["study", path, "--target", "died", "--with", "stability", "--no-baseline", "--no-shap", *rounds]
        commands = {
            "plain loop": [__file__, *rounds, "--contestant", "plain", path],
            "Python": [__file__, *rounds, "--contestant", "python", path],
            "command line": ["-m", "leakcheck", *study],
        }
        times = {name: timed(command) for name, command in commands.items()}
    print(f"{options.rows:,} rows, {options.columns} columns, {options.rounds} rounds, {os.cpu_count()} cores")
    for name, (wall, cpu) in times.items():
        print(f"{name:13} {wall:6.1f} s wall {cpu:6.1f} s CPU  {times['plain loop'][0] / wall:.2f} times as fast")


if __name__ == "__main__":
    main()
