"""The `leakcheck` command. Each public module here holds one subcommand, named `command`."""

from __future__ import annotations

import atexit
import gc
from importlib import import_module
from pathlib import Path
from typing import Any

import click

from leakcheck.cli._exit import orderly_exit
from leakcheck.version import __version__


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return sorted(module.stem for module in Path(__file__).parent.glob("[a-z]*.py"))

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self.list_commands(ctx):
            return None
        command: click.Command = import_module(f"leakcheck.cli.{cmd_name}").command
        return command

    def invoke(self, ctx: click.Context) -> Any:
        with orderly_exit():
            return super().invoke(ctx)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="leakcheck")
def main() -> None:
    """Tell whether a machine-learning result can be believed.

    Exit status: 0 pass, 1 fail, 2 bad usage or input, 3 incomplete.
    """
    atexit.register(gc.freeze)  # collecting garbage on the way out takes a tenth of a short command's time
