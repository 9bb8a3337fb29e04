"""`matchlight check`: reports the findings in finished translations."""

import json
import sys
from collections.abc import Callable
from itertools import groupby
from pathlib import Path, PurePath
from typing import Any

import click
from msgspec import Struct

from matchlight.advice import Side
from matchlight.api.advisor import Advisor
from matchlight.cli.options import (
    EXISTING_PATH,
    OUTPUT_FILE,
    build_advisor_factory,
    memory_selection_options,
    open_with_progress,
)
from matchlight.cli.output import serve_jsonl, show_progress
from matchlight.core.atomic import write_atomically
from matchlight.core.errors import MatchlightError
from matchlight.daemon.stored_state import Dismissals, compute_finding_id
from matchlight.formats import kinds
from matchlight.formats.files import TMX_SUFFIXES, replace_control_characters
from matchlight.formats.memories import find_memory_files
from matchlight.formats.project import read_project
from matchlight.formats.tmx import copy_without_units
from matchlight.text.languages import LanguagePair
from matchlight.workflows.review.page import render_review
from matchlight.workflows.review.reviewing import (
    HEADINGS,
    REJECTED_VERDICTS,
    Review,
    ReviewedUnit,
    Verdict,
    format_count,
    review_files,
)

_SIDE_COLOURS = {"source": "yellow", "target": "red"}
EXIT_NO_FINDINGS, EXIT_FINDINGS, EXIT_FAILURE = 0, 1, 2
DEFAULT_TOP_COUNT = 50


def _print_review(review: Review, top: int) -> None:
    """Print the `top` worst units of `review`, or all of them if `top` is 0, and then the summary."""
    top_units = review.units[: top or None]
    for verdict, units in groupby(top_units, lambda unit: unit.verdict):
        click.secho(f"{HEADINGS[verdict]}\n", bold=True)
        for unit in units:
            _print_unit(unit)
    click.echo(review.summarize())
    if len(top_units) < len(review.units):
        click.echo(
            f"The worst {len(top_units):,} are above. For all {len(review.units):,}, add --html FILE or --top 0."
        )


def _print_unit(unit: ReviewedUnit) -> None:
    first, *others = unit.places
    location = f"{PurePath(first.file).name}, entry {first.entry}"
    if others:
        location += f", and {len(others):,} more"
    lines = [
        click.style(replace_control_characters(location), dim=True),
        _highlight_findings(unit, "source"),
        _highlight_findings(unit, "target"),
    ]
    for finding in unit.findings:
        replacements = f" Try: {' / '.join(finding.replacements)}" if finding.replacements else ""
        lines.append(replace_control_characters(f"- {finding.message}{replacements}"))
    click.echo("\n  ".join(lines) + "\n")


def _highlight_findings(unit: ReviewedUnit, side: Side) -> str:
    """Return the text of `side` with the findings coloured, and bracketed so that they show without colour."""
    return "".join(
        click.style(f"[{replace_control_characters(text)}]", fg=_SIDE_COLOURS[side])
        if is_marked
        else replace_control_characters(text)
        for text, is_marked in unit.split_by_findings(side)
    )


class Request(Struct):
    """One input line of `--jsonl`."""

    source: str
    target: str


class CheckError(click.ClickException):
    """A failure to check, with an exit status that scripts can distinguish from that for findings."""

    exit_code = EXIT_FAILURE


@click.command("check")
@click.argument("files", nargs=-1, type=EXISTING_PATH, metavar="[MEMORIES]...")
@memory_selection_options
@click.option("--reference", multiple=True, type=EXISTING_PATH, help="A memory to learn from, but not to check.")
@click.option("--glossary", multiple=True, type=EXISTING_PATH, help="Check this glossary's terms too.")
@click.option(
    "--top",
    type=click.IntRange(0),
    default=DEFAULT_TOP_COUNT,
    show_default=True,
    help="Print the worst N units. 0: all.",
)
@click.option("--json", "as_json", is_flag=True, help="Print all the findings as one JSON object.")
@click.option("--html", type=OUTPUT_FILE, help="Write all the findings to this page.")
@click.option("--clean", type=OUTPUT_FILE, help="Write a new TMX without the misaligned, untranslated and wrong units.")
@click.option(
    "--keep", multiple=True, type=click.Choice(REJECTED_VERDICTS), help="Keep these units in the cleaned copy."
)
@click.option("--jobs", type=click.IntRange(1, 60), help="Processes.  [default: one for each core, up to 8]")
@click.option("--jsonl", is_flag=True, help="Check each line of JSON on standard input instead.")
def check_command(
    files: tuple[Path, ...],
    memory: tuple[Path, ...],
    project: Path | None,
    reference: tuple[Path, ...],
    glossary: tuple[Path, ...],
    top: int,
    as_json: bool,
    html: Path | None,
    clean: Path | None,
    keep: tuple[Verdict, ...],
    jobs: int | None,
    jsonl: bool,
    **languages: Any,
) -> None:
    """Find slips in the translations of an OmegaT project, or in TMX files. No file that is checked is changed.

    The exit status is 0 without findings, 1 with findings, and 2 if not everything could be checked or written.
    """
    if reference and not (memory or files):
        raise click.UsageError("--reference goes with TMX files to check. A project's references are in its tm folder.")
    if keep and not clean:
        raise click.UsageError("--keep goes with --clean.")
    advisor_factory = build_advisor_factory(
        [*memory, *files, *reference], project, mt=[], glossaries=glossary, **languages
    )
    if jsonl:
        if as_json or html or clean:
            raise click.UsageError("--jsonl cannot be used with --json, --html or --clean.")
        sys.exit(_serve_requests(advisor_factory))
    try:
        checked_paths = [_get_project_memory(project)] if project else find_memory_files([*memory, *files])
        _validate_outputs(checked_paths, html, clean)
        with open_with_progress(advisor_factory) as advisor, show_progress() as progress:
            review = review_files(
                checked_paths,
                advisor,
                advisor_factory,
                jobs,
                progress,
                **(_get_project_options(project) if project else {}),
            )
        if as_json:
            click.echo(json.dumps(review, default=vars))
        else:
            _print_review(review, top)
        _write_outputs(review, advisor.languages, html, clean, set(REJECTED_VERDICTS) - set(keep))
    except MatchlightError as error:
        raise CheckError(replace_control_characters(str(error))) from error
    if review.problems:
        raise CheckError(replace_control_characters(" ".join(["Not everything was checked.", *review.problems])))
    sys.exit(EXIT_FINDINGS if review.units else EXIT_NO_FINDINGS)


def _serve_requests(advisor_factory: Callable[..., Advisor]) -> bool:
    with open_with_progress(advisor_factory) as advisor:
        return serve_jsonl(Request, lambda request: {"findings": advisor.check(request.source, request.target)})


def _get_project_options(project_path: Path) -> dict[str, Any]:
    """Return the project's options for `review_files`. Findings that were dismissed in OmegaT stay dismissed."""
    project = read_project(project_path)
    dismissals = Dismissals(project.directory)
    return {
        "sentences": project.segment_sentences,
        "is_dismissed": lambda *args: compute_finding_id(*args) in dismissals,
    }


def _get_project_memory(project: Path) -> Path:
    memory_path = read_project(project).memory_path
    if not memory_path.is_file():
        raise MatchlightError(
            f"The project has no translations yet: there is no {memory_path}. Save it in OmegaT first."
        )
    return memory_path


def _validate_outputs(checked_paths: list[Path], html: Path | None, clean: Path | None) -> None:
    """Raise `MatchlightError` if `html` or `clean` cannot be written, before the slow check starts."""
    if html and html.suffix.lower() not in (".html", ".htm"):
        raise MatchlightError(f"The name after --html must end in .html, which {html.name} does not.")
    if clean and clean.exists():
        raise MatchlightError(f"{clean} exists. A cleaned copy never replaces a file, so choose another name.")
    if clean and not clean.name.lower().endswith(TMX_SUFFIXES):
        raise MatchlightError(f"The name after --clean must end in {' or '.join(TMX_SUFFIXES)}.")
    if clean and len(checked_paths) > 1:
        raise MatchlightError("--clean copies one memory. Give the others with --reference.")
    if clean and kinds.detect_kind(checked_paths[0]) not in (kinds.TMX, None):
        raise MatchlightError(f"--clean copies a TMX file, which {checked_paths[0].name} is not.")
    for output in filter(None, (html, clean)):
        if not output.parent.is_dir():
            raise MatchlightError(f"{output} cannot be written: there is no folder {output.parent}.")


def _write_outputs(
    review: Review, languages: LanguagePair, html: Path | None, clean: Path | None, excluded_verdicts: set[Verdict]
) -> None:
    if html:
        try:
            write_atomically(html, render_review(review, languages).encode(errors="replace"))
        except OSError as error:
            raise MatchlightError(f"{html} cannot be written: {error.strerror}.") from error
        click.echo(f"Wrote {html}.", err=True)
    if clean:
        removed = copy_without_units(Path(review.files[0]), languages, review.select_units(excluded_verdicts), clean)
        click.echo(f"Wrote {clean}, without {format_count(removed, 'translation', 'translations')}.", err=True)
