"""`leakcheck explain`."""

from __future__ import annotations

import click


@click.command("explain")
@click.argument("rule", required=False)
def command(rule: str | None) -> None:
    """Describe a rule, or list them all."""
    from leakcheck import rulebook
    from leakcheck.cli._output import show
    from leakcheck.report.rule_index import rule_list

    show(rule_list() if rule is None else rulebook.rule(rule).text)
