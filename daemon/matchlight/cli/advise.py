"""`matchlight advise`: prints hints and a suggestion, as coloured text or as JSON Lines."""

import sys
from pathlib import Path
from typing import Any

import click
from msgspec import Struct

from matchlight.advice import Advice, Match
from matchlight.api.advisor import Advisor
from matchlight.api.settings import load_settings
from matchlight.cli.console import expand_paths
from matchlight.cli.options import EXISTING_PATH, memory_and_text_options, open_advisor, source_selection_options
from matchlight.cli.output import print_advice, serve_jsonl
from matchlight.formats.files import replace_control_characters
from matchlight.models.loading import METHODS


class RequestMatch(Struct):
    source: str
    target: str
    machine: bool | None = None


class Request(Struct):
    """One input line of `--jsonl`."""

    source: str
    matches: list[RequestMatch] | None = None
    drafts: list[str] | None = None
    typed: str | None = None


@click.command("advise")
@memory_and_text_options
@click.option("--jsonl", is_flag=True, help="Answer each line of JSON on standard input with one line.")
@click.option("--method", type=click.Choice(METHODS), help="How words are judged.")
@click.option("--model", type=EXISTING_PATH, help="A file from `matchlight train`.")
@source_selection_options
@click.option(
    "--source-text", "source_texts", multiple=True, type=EXISTING_PATH, help="Plain text to learn chunks from."
)
@click.option(
    "--target-text", "target_texts", multiple=True, type=EXISTING_PATH, help="Plain text to learn wording from."
)
@click.option("--draft", "drafts", multiple=True, help="A machine's translation of TEXT, to merge with the memory.")
@click.option("--keep-drafts", is_flag=True, help="Keep a draft's wording, and only mark its terms.")
@click.option("--typed", default="", help="The start of the translation, which the suggestion continues.")
@click.option("--colour-all", is_flag=True, help="Colour doubtful words too.")
@click.option("--no-suggestion", is_flag=True, help="Give only the colours.")
def advise_command(
    arguments: tuple[str, ...],
    memory: tuple[Path, ...],
    jsonl: bool,
    method: str | None,
    model: Path | None,
    mt: tuple[str, ...],
    glossary: tuple[Path, ...],
    drafts: tuple[str, ...],
    keep_drafts: bool,
    typed: str,
    colour_all: bool,
    no_suggestion: bool,
    **options: Any,
) -> None:
    """Colour the fuzzy matches of TEXT, and suggest a translation. Red words are also in [brackets]."""
    if not jsonl and not arguments:
        raise click.UsageError("Give the text to translate, or --jsonl.")
    settings = load_settings()
    if settings.problem:
        click.echo(settings.problem, err=True)
    if not (model or method):
        model = settings.get_model_path()
    with open_advisor(
        [*memory, *expand_paths(arguments if jsonl else arguments[:-1])],
        method=method,
        model=model,
        mt=mt or None,
        glossaries=glossary,
        colour_all=colour_all or settings.get("hints.colour_all") == "true",
        keep_drafts=keep_drafts or None,
        **options,
    ) as advisor:
        has_errors = False
        if jsonl:
            has_errors = serve_jsonl(
                Request, lambda request: _handle_request(advisor, request, suggest=not no_suggestion)
            )
        else:
            print_advice(
                arguments[-1], advisor.advise(arguments[-1], drafts=drafts, typed=typed, suggest=not no_suggestion)
            )
        for problem in advisor.evidence.problems:
            click.echo(replace_control_characters(problem), err=True)
    sys.exit(has_errors)


def _handle_request(advisor: Advisor, request: Request, suggest: bool) -> Advice:
    request_matches = request.matches
    matches = (
        None
        if request_matches is None
        else [Match(match.source, match.target, bool(match.machine)) for match in request_matches]
    )
    return advisor.advise(
        request.source, matches, drafts=request.drafts or (), typed=request.typed or "", suggest=suggest
    )
