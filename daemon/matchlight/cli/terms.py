"""`matchlight terms`: looks a phrase up in the term base, or exports it."""

import json
from pathlib import Path
from typing import Any, get_args

import click

from matchlight.advice import Example, Side, Span
from matchlight.cli.console import expand_paths
from matchlight.cli.options import OUTPUT_FILE, memory_and_text_options, open_advisor
from matchlight.cli.output import show_progress
from matchlight.core.errors import MatchlightError
from matchlight.formats.files import replace_control_characters
from matchlight.formats.glossary import write_glossary
from matchlight.qa.terms.concordance import attach_origins, look_up_phrase
from matchlight.qa.terms.term_base import build_term_base
from matchlight.qa.terms.tuning import MIN_FREQUENCY, PROBABILITY_THRESHOLD


@click.command("terms")
@memory_and_text_options
@click.option("--side", type=click.Choice(get_args(Side)), default="source", help="The language that TEXT is in.")
@click.option("--export", type=OUTPUT_FILE, help="A glossary to write: .txt or .tbx.")
@click.option("--overwrite", is_flag=True, help="Replace the --export file if it exists.")
@click.option(
    "--min-frequency", type=click.IntRange(1), help=f"[default: {MIN_FREQUENCY} for --export, 1 for a look-up]"
)
@click.option("--probability-above", type=click.FloatRange(0, 1), default=PROBABILITY_THRESHOLD, show_default=True)
@click.option("--json", "as_json", is_flag=True, help="Print a look-up as JSON.")
def terms_command(
    arguments: tuple[str, ...],
    memory: tuple[Path, ...],
    side: Side,
    export: Path | None,
    overwrite: bool,
    min_frequency: int | None,
    probability_above: float,
    as_json: bool,
    **options: Any,
) -> None:
    """Show how the memory translates the phrase TEXT, with examples, or export the whole term base."""
    if not export and not arguments:
        raise click.UsageError("Give a phrase to look up, or --export FILE.")
    if export and export.exists() and not overwrite:
        raise MatchlightError(f"{export} exists. Choose another name, or add --overwrite.")
    with open_advisor([*memory, *expand_paths(arguments if export else arguments[:-1])], mt=[], **options) as advisor:
        if export:
            with show_progress() as progress:
                snapshot, export_frequency = advisor.memory.snapshot, min_frequency or MIN_FREQUENCY
                terms = build_term_base(snapshot, advisor.languages, export_frequency, probability_above, progress)
            entries = ((term.source, term.target, f"{term.frequency} times, {term.probability:.0%}") for term in terms)
            write_glossary(export, entries, advisor.languages)
            click.echo(f"Wrote {len(terms):,} terms to {export}.")
            return
        terms = look_up_phrase(advisor.memory.snapshot, arguments[-1], side, min_frequency or 1, probability_above)
        terms = attach_origins(terms, advisor.memory.origins)
    if as_json:
        click.echo(json.dumps(terms, default=vars))
        return
    for term in terms:
        translation = replace_control_characters(term.target if side == "source" else term.source)
        click.echo(f"{click.style(translation, bold=True)}  ({term.frequency} times, {term.probability:.0%})")
        for example in term.examples:
            click.echo(f"    {_highlight_span(example.source, example.source_span, dim=True)}")
            click.echo(f"    {_highlight_span(example.target, example.target_span, dim=False)}")
            click.secho(f"      {_format_origin(example)}", dim=True)
    if not terms:
        hint = " If it is in the target language, add --side target." if side == "source" else ""
        click.echo(f"The memory has no translation of this phrase.{hint}")


def _format_origin(example: Example) -> str:
    parts = Path(example.file or "").name, example.author, (example.date or "").partition("T")[0]
    return replace_control_characters(", ".join(filter(None, parts)))


def _highlight_span(text: str, span: Span, dim: bool) -> str:
    parts = text[: span[0]], text[slice(*span)], text[span[1] :]
    return "".join(
        click.style(replace_control_characters(part), dim=dim, underline=index == 1) for index, part in enumerate(parts)
    )
