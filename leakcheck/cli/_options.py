"""The options that several commands share, so that one thing has one name and one description."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import click

Decorator = Callable[[Callable[..., Any]], Callable[..., Any]]


def outcome(*names: str, more: str = "", **settings: Any) -> Decorator:
    text = f"The column that is predicted. {more}"
    return click.option("--outcome", *names, metavar="COL", help=text, **settings)


def group(*names: str, more: str) -> Decorator:
    return click.option("--group", *names, metavar="COL", help=f"The column that identifies the patient. {more}")


def time(more: str = "") -> Decorator:
    return click.option("--time", metavar="COL", help=f"The column that orders the rows in time. {more}")


def repeatable(*names: str, metavar: str, help: str, **settings: Any) -> Decorator:
    return click.option(*names, metavar=metavar, multiple=True, help=f"{help} Repeatable.", **settings)


known_after = repeatable("--known-after", metavar="COL", help="A column known only after the time of prediction.")
missing = repeatable("--missing", type=float, metavar="NUMBER", help="A code for a missing value, such as -1.")
parameters = click.option(
    "--parameters", type=int, metavar="N", help="The model's candidate parameters, for Riley's sample size."
)
seed = click.option(
    "--seed", type=click.IntRange(0, 2**31), default=0, metavar="N", show_default=True, help="For all that is random."
)
