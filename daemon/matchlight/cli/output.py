"""The commands' output: progress, coloured advice, and the reply loop of `--jsonl`."""

import json
import shutil
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TypeVar

import click

from matchlight.advice import Advice, MatchAdvice, Suggestion
from matchlight.core import limits
from matchlight.core.errors import MatchlightError
from matchlight.core.progress import ProgressCallback
from matchlight.core.typed_json import convert_request, parse_json
from matchlight.formats.files import replace_control_characters

Request = TypeVar("Request")
_MAX_LINE_BYTES = 4 * (limits.MAX_REQUEST_CHARACTERS + 2)
"""An upper bound on the UTF-8 size of the longest permitted line."""
GAP_MARKER = "‸"
BAR_WIDTH = 30


def serve_jsonl(request_type: type[Request], handle: Callable[[Request], object]) -> bool:
    """Decode each line of standard input as `request_type`, and print the result of `handle` as one line of JSON.

    Returns whether any line was answered with an error.
    """
    has_errors = False
    blank_count = 0
    while line := sys.stdin.buffer.readline(_MAX_LINE_BYTES):
        if len(line) < _MAX_LINE_BYTES and line.isspace():
            blank_count += 1
            continue
        # Trailing blank lines are ignored. Others get an error, so that output line n answers input line n.
        for _ in range(blank_count):
            click.echo(json.dumps({"error": "The line is blank."}))
        has_errors, blank_count = has_errors or blank_count > 0, 0
        try:
            _validate_line_length(line)
            reply = handle(convert_request(parse_json(line), request_type, strict=False))
        except MatchlightError as error:
            reply, has_errors = {"error": str(error)}, True
        click.echo(json.dumps(reply, default=vars))
    return has_errors


def _validate_line_length(line: bytes) -> None:
    """Raise `MatchlightError` if `line` is too long, after discarding the rest of it from standard input."""
    if len(line.rstrip(b"\r\n").decode("utf-8-sig", "replace")) > limits.MAX_REQUEST_CHARACTERS:
        while line and not line.endswith(b"\n"):
            line = sys.stdin.buffer.readline(_MAX_LINE_BYTES)
        raise MatchlightError(f"The line is longer than the limit of {limits.MAX_REQUEST_CHARACTERS:,} characters.")


@contextmanager
def show_progress() -> Iterator[ProgressCallback]:
    """Yield a callback that draws a progress bar or, if standard error is not a terminal, prints each new stage."""
    if not sys.stderr.isatty():
        announced = set()

        def announce(stage: str, fraction: float) -> None:
            if stage not in announced:
                announced.add(stage)
                click.echo(f"{stage}...", err=True)

        yield announce
        return

    columns = shutil.get_terminal_size().columns - 1  # a wrapped line cannot be overwritten

    def draw(line: str) -> None:
        click.echo(f"\r{line:{columns}.{columns}}\r", err=True, nl=False)

    try:
        yield lambda stage, fraction: draw(f"[{'#' * round(fraction * BAR_WIDTH):{BAR_WIDTH}}] {fraction:4.0%} {stage}")
    finally:
        draw("")


def print_advice(source: str, advice: Advice) -> None:
    click.secho(replace_control_characters(source), bold=True)
    for number, match in enumerate(advice.matches, 1):
        click.echo(f"\n{number}. {match.score:4.0%}  {click.style(replace_control_characters(match.source), dim=True)}")
        click.echo(f"         {_colour_match(match)}")
        if match.unplaced:
            click.secho("         The sources differ in a place that is not marked.", fg="yellow")
    if not advice.matches:
        click.echo("\nNo fuzzy match.")
    print_suggestion(advice.suggestion)


def print_suggestion(suggestion: Suggestion | None) -> None:
    if suggestion:
        click.echo(f"\nSuggestion ({suggestion.confidence:.0%} confidence)\n         {_mark_untranslated(suggestion)}")


def _colour_match(match: MatchAdvice) -> str:
    """Return the match's target with its hints coloured. Changes are also bracketed, so they show without colour."""
    text, parts, offset = replace_control_characters(match.target), [], 0
    starts, ends = {change.start for change in match.changes}, {change.end for change in match.changes}
    gap = click.style(GAP_MARKER, fg="red", bold=True)
    for word in match.words:
        parts.append(text[offset : word.start])
        if offset == 0 and word.start in match.gaps:
            parts.append(gap)
        opening, closing = "[" if word.start in starts else "", "]" if word.end in ends else ""
        colour = {"keep": "green", "change": "red", None: None}[word.hint]
        parts.append(click.style(opening + text[word.start : word.end] + closing, fg=colour))
        if word.end in match.gaps:
            parts.append(gap)
        offset = word.end
    return "".join(parts) + text[offset:]


def _mark_untranslated(suggestion: Suggestion) -> str:
    """Return the suggestion's text, with its untranslated spans in yellow angle brackets."""
    text = replace_control_characters(suggestion.text)
    for start, end in reversed(suggestion.untranslated):
        text = text[:start] + click.style(f"⟨{text[start:end]}⟩", fg="yellow") + text[end:]
    return text
