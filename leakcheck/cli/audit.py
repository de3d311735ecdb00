"""`leakcheck audit`."""

from __future__ import annotations

import threading
from typing import Any

import click

from leakcheck.cli import _options as shared
from leakcheck.cli._output import REPORT, Outputs, output_options
from leakcheck.cli._progress import progress


def _pairs(context: click.Context, parameter: click.Parameter, values: tuple[str, ...]) -> dict[str, str]:
    pairs = [value.rpartition("=") for value in values]
    if not all(old and new for old, _, new in pairs):
        raise click.BadParameter("Write it as OLD=NEW, such as /content/drive=data.")
    return {old: new for old, _, new in pairs}


def _prepare_report() -> None:
    from leakcheck.report.html import compile_templates

    compile_templates()


@click.command("audit", short_help="Run code, find its leaks, and show the honest score.")
@click.argument("path")
@click.argument("args", nargs=-1, metavar="[-- ARGS]")
@shared.group(more="[default: found in the data]")
@shared.time("Training rows must not come after those predicted.")
@shared.known_after
@click.option("--rules", metavar="PACK", help="Validate the tables that the script loads, and use the pack's roles.")
@click.option("--stand-in", metavar="PROFILE", help="Run on generated tables that follow this profile or rule pack.")
@click.option("--thorough", is_flag=True, help="Add each leak's share, repeated splits and shuffled outcomes.")
@click.option("--baseline-study", is_flag=True, help="Compare the score with a leak-free baseline study.")
@click.option("--python", metavar="PATH", help="The interpreter or environment. [default: the active one, or .venv]")
@shared.repeatable("--map", "path_map", metavar="OLD=NEW", callback=_pairs, help="Redirect a data path.")
@click.option("--timeout", type=float, default=3600, metavar="SECONDS", show_default=True, help="For each run.")
@shared.seed
@output_options(REPORT, quotes_code=True)
def command(path: str, outputs: Outputs, **options: Any) -> None:
    """Run a script or notebook, name the lines that leak, and rerun it with the leaks repaired.

    This executes the code, with the same trust as `python PATH`. Arguments after -- go to the script.
    """
    from leakcheck.audit.command import audit

    if any(output.name == "html" for output in outputs.paths):
        # While we wait for the script. As a daemon, it could crash the interpreter on an early exit.
        threading.Thread(target=_prepare_report).start()
    with progress("audit") as report:
        result = audit(path, fail_on=outputs.fail_on, progress=report, **options)
    outputs.finish(result)
