"""`matchlight inspect`: summarises a memory, a glossary or a project."""

import json
from dataclasses import asdict, replace
from pathlib import Path

import click

from matchlight.core.errors import MatchlightError
from matchlight.formats.files import replace_control_characters
from matchlight.formats.project import PROJECT_FILE, Project, read_project
from matchlight.formats.summary import FileSummary, summarise_file, summarise_project
from matchlight.text.languages import UNDETERMINED, LanguagePair


@click.command("inspect")
@click.argument("path", type=click.Path(exists=True, path_type=Path))
@click.option("--source-lang", metavar="CODE", help="The source language, such as es or pt-BR.")
@click.option("--target-lang", metavar="CODE", help="The target language.")
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
def inspect_command(path: Path, source_lang: str | None, target_lang: str | None, as_json: bool) -> None:
    """Say what a memory, a glossary or an OmegaT project holds.

    Without the languages, the project's are taken, or the first two that a file names. The exit status is 1 if a file
    has no entry in the two languages, ends early, or is of a kind that is not read.
    """
    project = read_project(path) if path.is_dir() or path.name == PROJECT_FILE else None
    defaults = project.languages if project else UNDETERMINED
    languages = LanguagePair(source_lang or defaults.source, target_lang or defaults.target)
    if project:
        _inspect_project(replace(project, languages=languages), as_json)
    else:
        _inspect_file(path, languages, as_json)


def _inspect_file(path: Path, languages: LanguagePair, as_json: bool) -> None:
    summary = summarise_file(path, languages)
    if as_json:
        click.echo(json.dumps(asdict(summary)))
    elif summary.units:
        is_pair_inferred = summary.pair and summary.pair != languages and UNDETERMINED.source not in summary.pair
        lines = [
            f"Units: {summary.units:,}",
            f"Skipped: {summary.skipped:,}",
            f"Languages: {', '.join(summary.languages) or 'not named in the file'}",
            f"Read as: {summary.kind or 'TMX'}" + (f", {' to '.join(summary.pair or ())}" if is_pair_inferred else ""),
            *(f"Recovered from: {sentence}" for sentence in summary.recovered),
            *(f"Sample: {source[:100]} = {target[:100]}" for source, target in summary.samples),
        ]
        click.echo("\n".join(map(replace_control_characters, lines)))
    if summary.problem or not summary.units:
        raise MatchlightError(replace_control_characters(summary.problem or f"{path.name} has no entries."))


def _inspect_project(project: Project, as_json: bool) -> None:
    summaries = summarise_project(project)
    unusable_count = sum(bool(summary.problem) for summary in summaries)
    problem = f"Some or all of {unusable_count} of the project's files cannot be used." if unusable_count else None
    if as_json:
        header = {"languages": project.languages, "units": sum(summary.units for summary in summaries)}
        click.echo(json.dumps(header | {"files": [*map(asdict, summaries)], "problem": problem}))
    else:
        lines = [
            f"Languages: {' to '.join(project.languages)}",
            *(_format_summary_line(summary, project) for summary in summaries),
        ]
        if not summaries:
            lines.append("It has no memory and no glossary.")
        click.echo("\n".join(map(replace_control_characters, lines)))
    if problem:
        raise MatchlightError(problem)


def _format_summary_line(summary: FileSummary, project: Project) -> str:
    path = Path(summary.file)
    name = path.relative_to(project.directory) if path.is_relative_to(project.directory) else path
    counts = (
        [f"Units: {summary.units:,}. Skipped: {summary.skipped:,}."] if summary.units or not summary.problem else []
    )
    return " ".join([f"{name}:", *counts, *([summary.problem] if summary.problem else summary.recovered)])
