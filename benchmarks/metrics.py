"""Speed and memory of the bootstrap intervals.

python benchmarks/metrics.py [speed] [memory]
"""

import resource
import subprocess
import sys
import tempfile
import time
import tracemalloc
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import polars as pl
from sklearn.metrics import average_precision_score, brier_score_loss, roc_auc_score

import leakcheck
from leakcheck.metrics import Predictions, evaluate

REPLICATES = 2000
ORACLES = {"auroc": roc_auc_score, "auprc": average_precision_score, "brier": brier_score_loss}


def simulate(rows, rate, seed):
    rng = np.random.default_rng(seed)
    truth = rng.random(rows) < rate
    return truth, 1 / (1 + np.exp(0.6 - 1.2 * truth - rng.normal(size=rows)))


def timed(work, *arguments):
    start = time.perf_counter()
    return work(*arguments), time.perf_counter() - start


def fastest(work, *arguments):
    return min(timed(work, *arguments, seed)[1] for seed in range(3))  # a new seed, so that no draw is reused


def scikit_learn_loop(truth, score, replicates):
    rng = np.random.default_rng(0)
    samples = (rng.integers(len(truth), size=len(truth)) for _ in range(replicates))
    values = [[oracle(truth[rows], score[rows]) for oracle in ORACLES.values()] for rows in samples]
    return dict(zip(ORACLES, np.quantile(values, [0.025, 0.975], axis=0).T, strict=True))


@contextmanager
def saved(truth, score):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "predictions.csv")
        pl.DataFrame({"y": truth.astype(int), "p": score}).write_csv(path, float_precision=9)
        yield path


def python(*arguments):
    subprocess.run([sys.executable, *arguments], capture_output=True, check=True)


def command(path, seed=0):
    python("-m", "leakcheck", "score", path, "--truth", "y", "--score", "p", "--seed", str(seed))


def speed():
    floor = fastest(lambda _: python("-c", "import click, numpy, polars"))
    print(f"starting Python and importing click, numpy and polars: {floor:.2f} s")
    # The largest loop runs a tenth of the replicates, and its time is scaled up.
    for rows, rate, share in ((1000, 0.3, 1), (10_000, 0.1, 1), (100_000, 0.5, 0.1)):
        truth, score = simulate(rows, rate, rows)
        predictions = Predictions("binary", truth, score)
        reference, slow = timed(scikit_learn_loop, truth, score, int(share * REPLICATES))
        slow /= share
        with saved(truth, score) as path:
            times = {
                "evaluate": fastest(evaluate, predictions),
                "leakcheck.score": fastest(lambda seed: leakcheck.score(path, "y", "p", seed=seed)),
                "command": fastest(command, path),
            }
        scores = evaluate(predictions)[0]
        gap = max(np.abs(ends - [scores[key].low, scores[key].high]).max() for key, ends in reference.items())
        ours = "; ".join(f"{name} {seconds:.3f} s ({slow / seconds:.0f} times)" for name, seconds in times.items())
        print(f"{rows:,} rows, {rate:.0%} positive: loop {slow:.1f} s; {ours}; interval ends within {gap:.4f}")


def memory():
    for rows in (1_000_000, 10_000_000):
        truth, score = simulate(rows, 0.1, 0)
        with saved(truth, score) as path:
            whole = timed(command, path)[1]
        resident = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1e3
        tracemalloc.start()
        seconds = timed(evaluate, Predictions("binary", truth, score))[1]
        print(
            f"{rows:,} rows: evaluate {seconds:.1f} s, {tracemalloc.get_traced_memory()[1] / 1e6:.0f} MB beyond its "
            f"input; command {whole:.1f} s, {resident:.0f} MB in all"
        )
        tracemalloc.stop()


if __name__ == "__main__":
    parts = {"speed": speed, "memory": memory}
    for name in sys.argv[1:] or parts:
        parts[name]()
