"""Options that several commands share, and the `Advisor` that they select."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import click

from matchlight.api.advisor import Advisor
from matchlight.api.setting_definitions import SERVICE_TITLES
from matchlight.cli.output import show_progress
from matchlight.formats.files import replace_control_characters

EXISTING_PATH = click.Path(exists=True, path_type=Path)
OUTPUT_FILE = click.Path(dir_okay=False, path_type=Path)


def combine_options(*options: Callable) -> Callable[[Callable], Callable]:
    """Return one decorator that applies the Click decorators `options` in the order written."""

    def decorate(function: Callable) -> Callable:
        for option in reversed(options):
            function = option(function)
        return function

    return decorate


memory_selection_options = combine_options(
    click.option("--memory", multiple=True, type=EXISTING_PATH, help="A TMX, XLIFF or PO file, or a folder of them."),
    click.option("--project", type=EXISTING_PATH, help="An OmegaT project: its memories, languages and glossaries."),
    click.option("--source-lang"),
    click.option("--target-lang"),
)
source_selection_options = combine_options(
    click.option("--mt", multiple=True, type=click.Choice(list(SERVICE_TITLES)), help="Send text to this source."),
    click.option("--glossary", multiple=True, type=EXISTING_PATH, help="Use this glossary as a source."),
)


memory_and_text_options = combine_options(
    click.argument("arguments", nargs=-1, metavar="[MORE_MEMORIES]... [TEXT]"), memory_selection_options
)


def build_advisor_factory(
    memory: Sequence[Path | str], project: Path | None, source_lang: str | None, target_lang: str | None, **options: Any
) -> Callable[..., Advisor]:
    """Return a function that opens an `Advisor` on `project` or `memory`. It can be pickled for worker processes."""
    if project and not (memory or source_lang or target_lang):
        return partial(Advisor.from_project, project, **options)
    if memory and source_lang and target_lang and not project:
        return partial(Advisor.from_files, memory, source_lang=source_lang, target_lang=target_lang, **options)
    raise click.UsageError(
        "Give either --project, or --memory with --source-lang and --target-lang. Put any text in quotes."
    )


def open_with_progress(advisor_factory: Callable[..., Advisor]) -> Advisor:
    """Call `advisor_factory` with a progress display, and print the problems of the memory files."""
    with show_progress() as progress:
        advisor = advisor_factory(progress=progress)
    for problem in advisor.problems:
        click.echo(replace_control_characters(problem.describe()), err=True)
    return advisor


def open_advisor(memory: Sequence[Path | str], **options: Any) -> Advisor:
    return open_with_progress(build_advisor_factory(memory, **options))
