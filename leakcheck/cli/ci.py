"""`leakcheck ci`."""

from __future__ import annotations

from typing import Any

import click

from leakcheck.cli._output import REPORT, Outputs, output_options
from leakcheck.cli._progress import progress


@click.command("ci")
@click.option("--config", metavar="FILE", help="A configuration file, or its folder.  [default: the nearest]")
@click.option(
    "--only", multiple=True, type=click.Choice(["lint", "audit", "validate"]), help="Run only this kind. Repeatable."
)
@click.option("--real-data", is_flag=True, help="Use no stand-in tables, and skip no optional cohort check.")
@click.option("--python", metavar="PATH", help="The interpreter for audits that name none.")
@click.option("--cluster", metavar="ADDRESS", help="Run the audits on a Dask cluster that sees the same files.")
@click.option("--update-baseline", is_flag=True, help="Accept today's findings, so that only new ones fail.")
@click.option("--no-baseline", is_flag=True, help="Count the findings in the baseline too.")
@output_options(REPORT, quotes_code=True)
def command(outputs: Outputs, config: str | None, **options: Any) -> None:
    """Run a repository's checks as one gate.

    Its lints, audits and cohort checks are listed in leakcheck.toml, or under [tool.leakcheck] in pyproject.toml.
    `leakcheck init` writes the list. An audit executes the code, with the same trust as `python PATH`.
    """
    from leakcheck.gate.config import load_config
    from leakcheck.gate.run import ci

    settings = load_config(config)
    outputs.protect([*settings.inputs(), settings.baseline_file])
    with progress("ci") as report:
        result = ci(settings, **options, fail_on=outputs.fail_on_given, progress=report)
    outputs.finish(result)
