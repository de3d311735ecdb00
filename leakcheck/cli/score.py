"""`leakcheck score`."""

from __future__ import annotations

from typing import Any

import click

from leakcheck.cli import _options as shared
from leakcheck.cli._output import Outputs, output_options
from leakcheck.cli._progress import progress


def _threshold(ctx: click.Context, param: click.Parameter, text: str | None) -> Any:
    return "youden" if str(text).lower() == "youden" else click.FLOAT(text, param, ctx)


def _share(ctx: click.Context, param: click.Parameter, text: str | None) -> Any:
    if text is None:
        return None
    return click.FLOAT(text.removesuffix("%"), param, ctx) / (100 if text.endswith("%") else 1)


@click.command("score")
@click.argument("data", metavar="TABLE")
@shared.outcome("--truth", required=True)
@click.option("--score", required=True, multiple=True, metavar="COL", help="A model's predictions. Repeat to compare.")
@click.option(
    "--task",
    type=click.Choice(["binary", "multiclass", "regression"]),
    default="binary",
    show_default=True,
    help="The kind of outcome.",
)
@click.option("--positive", metavar="LABEL", help="The class that high scores stand for.  [default: the greater]")
@click.option("--fold", metavar="COL", help="Cross-validation fold; metrics are then means over folds.")
@click.option("--pooled", is_flag=True, help="Pool the folds' rows instead of averaging over folds.")
@shared.group(more="Intervals then resample patients.")
@shared.repeatable("--subgroup", metavar="COL", help="Give results for each level of this column.")
@shared.missing
@click.option("--threshold", callback=_threshold, metavar="NUMBER|youden", help="Flag scores from here up.")
@click.option("--alert-rate", callback=_share, metavar="SHARE", help="Flag the top share of scores, such as 1%.")
@click.option("--threshold-from", metavar="TABLE", help="Other rows to choose the threshold on.  [default: cross-fit]")
@shared.parameters
@shared.seed
@output_options()
def command(outputs: Outputs, **options: Any) -> None:
    """Score a table of predictions made in any language.

    Gives each score's metrics with intervals, plausibility warnings, calibration, decision curves and comparisons.
    """
    from leakcheck.scoring.run import score

    with progress("score") as report:
        result = score(**options, progress=report)
    outputs.finish(result)
