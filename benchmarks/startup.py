"""Wall time of `leakcheck --help`, beside that of an interpreter that does nothing."""

import os
import statistics
import subprocess
import sys
import tempfile
import time

RUNS = 15


def seconds(arguments, environment):
    start = time.perf_counter()
    subprocess.run([sys.executable, *arguments], env=environment, stdout=subprocess.DEVNULL, check=True)
    return time.perf_counter() - start


def main():
    with tempfile.TemporaryDirectory() as cache:
        # From compiled bytecode, as an installed package runs.
        environment = {**os.environ, "PYTHONDONTWRITEBYTECODE": "", "PYTHONPYCACHEPREFIX": cache}
        for arguments in (["-c", "pass"], ["-m", "leakcheck", "--help"]):
            median = statistics.median(seconds(arguments, environment) for _ in range(RUNS))
            print(f"python {' '.join(arguments)}: {median:.3f} s, the median of {RUNS} runs")


if __name__ == "__main__":
    main()
