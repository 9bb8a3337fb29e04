"""The `matchlight` command. Subcommands are imported on demand, so that `--help` loads none of them."""

import importlib
import os
from typing import Any

import click

from matchlight.cli.console import configure_standard_streams, enable_path_expansion
from matchlight.core.errors import MatchlightError
from matchlight.core.version import __version__

COMMANDS = {
    "advise": ("advise", "Colour the matches of a segment and suggest a translation."),
    "cache": ("config", "Show or clear what has been learned and stored."),
    "check": ("check", "Find slips in finished translations."),
    "config": ("config", "Show, set and test settings and bilingual sources."),
    "daemon": ("daemon", "Run, start or stop the service that OmegaT talks to."),
    "demo": ("demo", "Open an example project."),
    "doctor": ("installation", "Check the set-up and name the fix for each problem."),
    "evaluate": ("training", "Measure how good the hints are on a memory."),
    "inspect": ("inspect", "Say what a memory or glossary file holds."),
    "install": ("installation", "Add the plugin to OmegaT and start the daemon at login."),
    "pretranslate": ("pretranslate", "Suggest translations for a whole job, with an estimate for a quote."),
    "terms": ("terms", "Look a phrase up, or export the term base."),
    "train": ("training", "Fit a model on translation memories."),
    "uninstall": ("installation", "Remove all that `install` added."),
}
"""For each subcommand NAME: the module of this package that defines `NAME_command`, and its summary for `--help`."""


class LazyGroup(click.Group):
    """Imports only the subcommand that runs, and reports a `MatchlightError` as one line."""

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        with configure_standard_streams():
            # On Windows, Click would also expand variables, ~ and * in a segment's text. `enable_path_expansion`
            # expands only paths.
            return self.main(*args, windows_expand_args=False, **kwargs)

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # the matrices are too small to gain from threads
        if cmd_name not in COMMANDS:
            return None
        module_name, _ = COMMANDS[cmd_name]
        module = importlib.import_module(f"{__name__}.{module_name}")
        return enable_path_expansion(getattr(module, f"{cmd_name}_command"))

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl([(name, summary) for name, (_, summary) in COMMANDS.items()])

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except MatchlightError as error:
            raise click.ClickException(str(error)) from error


@click.group(cls=LazyGroup)
@click.version_option(__version__)
def main() -> None:
    """Matchlight shows which words of a fuzzy match to keep, and what to write instead."""
