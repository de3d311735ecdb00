"""Run the benchmarks, one after another, each at its default size. docs/benchmarks.md says what they measure."""

import argparse
import os
import platform
import subprocess
import sys
import time
from pathlib import Path

HERE = Path(__file__).resolve().parent


def main():
    names = sorted(file.stem for file in HERE.glob("[a-z]*.py") if file.stem != "run")
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"any of {', '.join(names)}; by default, all")
    parser.add_argument("--scripts", default=HERE.parent / "examples", metavar="FOLDER", help="what lint reads")
    parser.add_argument("--peers", metavar="FOLDER", help="the bin folder of waldean and ml-leakproof, lint's peers")
    parser.add_argument("--cases", metavar="FOLDER", help="CASE/pipeline.py files, for the median cost of an audit")
    options = parser.parse_args()
    if unknown := set(options.names).difference(names):
        parser.error(f"there is no benchmark named {', '.join(sorted(unknown))}; choose from {', '.join(names)}")

    arguments = {"lint": [options.scripts, *filter(None, [options.peers])]}
    arguments["audit"] = ["--cases", options.cases] if options.cases else []
    print(f"Python {platform.python_version()}, {platform.platform()}, {os.cpu_count()} cores")
    failed = []
    for name in options.names or names:
        print(f"\n== {name}", flush=True)
        start = time.monotonic()
        if subprocess.run([sys.executable, HERE / f"{name}.py", *arguments.get(name, [])], check=False).returncode:
            failed.append(name)
        print(f"({time.monotonic() - start:.0f} s)")
    if failed:
        sys.exit(f"Failed: {', '.join(failed)}")


if __name__ == "__main__":
    main()
