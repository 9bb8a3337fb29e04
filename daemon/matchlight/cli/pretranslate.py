"""`matchlight pretranslate`: writes suggestions for a whole job, and estimates the remaining work for a quote."""

import json
from pathlib import Path

import click

from matchlight.cli.options import (
    OUTPUT_FILE,
    build_advisor_factory,
    memory_selection_options,
    open_with_progress,
    source_selection_options,
)
from matchlight.cli.output import show_progress
from matchlight.formats.files import replace_control_characters
from matchlight.formats.memories import find_memory_files
from matchlight.formats.project import read_project
from matchlight.jobs.estimate import Estimate
from matchlight.jobs.output import get_default_output_path, validate_output_path, write_pretranslation
from matchlight.jobs.pretranslation import pretranslate
from matchlight.jobs.sources import exclude_translated, untranslated_segments
from matchlight.jobs.tuning import MIN_CONFIDENCE
from matchlight.text.languages import LanguagePair, normalise_code


@click.command("pretranslate")
@click.argument("files", nargs=-1, required=True, type=click.Path(exists=True, dir_okay=False, path_type=Path))
@memory_selection_options
@source_selection_options
@click.option("--output", type=OUTPUT_FILE, help="The TMX file to write.  [default: in the project's tm/mt folder]")
@click.option("--overwrite", is_flag=True, help="Replace that file if it exists.")
@click.option("--estimate-only", is_flag=True, help="Write no file.")
@click.option(
    "--min-confidence",
    type=click.FloatRange(0, 1),
    default=MIN_CONFIDENCE,
    show_default=True,
    help="Leave out suggestions below this.",
)
@click.option("--jobs", type=click.IntRange(1, 60), help="Processes.  [default: one for each core, up to 8]")
@click.option("--json", "as_json", is_flag=True, help="Print the estimate as JSON.")
def pretranslate_command(
    files: tuple[Path, ...],
    memory: tuple[Path, ...],
    project: Path | None,
    source_lang: str,
    target_lang: str,
    mt: tuple[str, ...],
    glossary: tuple[Path, ...],
    output: Path | None,
    overwrite: bool,
    estimate_only: bool,
    min_confidence: float,
    jobs: int | None,
    as_json: bool,
) -> None:
    """Suggest translations for the untranslated segments of text, PO or XLIFF FILES, and estimate the typing left.

    The suggestions go into a TMX file. FILES are not changed, and no text is sent anywhere without --mt.
    """
    advisor_factory = build_advisor_factory(memory, project, source_lang, target_lang, mt=mt, glossaries=glossary)
    omegat_project = read_project(project) if project else None
    if estimate_only and output:
        raise click.UsageError("--estimate-only cannot be used with --output.")
    if not (estimate_only or output):
        if not omegat_project:
            raise click.UsageError("Without --project, give --output FILE or --estimate-only.")
        output = get_default_output_path(omegat_project, files)
    if output:
        validate_output_path(
            output,
            overwrite,
            [*files, *(omegat_project.list_memory_files() if omegat_project else find_memory_files(memory))],
        )
    if omegat_project:
        sources = exclude_translated(
            untranslated_segments(files, omegat_project.languages, omegat_project.segment_sentences), omegat_project
        )
    else:
        sources = untranslated_segments(files, LanguagePair(normalise_code(source_lang), normalise_code(target_lang)))

    with open_with_progress(advisor_factory) as advisor, show_progress() as progress:
        job = pretranslate(
            sources, advisor, min_confidence=min_confidence, reopen=advisor_factory, jobs=jobs, progress=progress
        )
    for problem in job.problems:
        click.echo(replace_control_characters(problem), err=True)
    written_count = len(job.suggested) if output else 0
    for note in write_pretranslation(job, output, advisor.languages, overwrite, omegat_project) if output else []:
        click.echo(note, err=True)

    if as_json:
        reply = {"output": str(output) if written_count else None, "written": written_count, "problems": job.problems}
        click.echo(json.dumps(reply | vars(job.estimate), default=vars))
    else:
        _print_estimate(job.estimate)


def _print_estimate(estimate: Estimate) -> None:
    header, *rows = (f"{name:14}{segments:>10}{words:>10}" for name, segments, words in estimate.to_table())
    table = [click.style(header, bold=True), *rows, ""] if rows else []
    click.echo("\n".join([*table, *estimate.describe()]))
