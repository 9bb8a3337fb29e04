"""`matchlight train` and `evaluate`, which fit and measure models on a corpus, and their shared options."""

import functools
import json
import textwrap
from collections.abc import Callable, Sequence
from dataclasses import dataclass, fields, replace
from pathlib import Path
from typing import Any

import click

from matchlight.api.settings import load_settings
from matchlight.cli.options import (
    EXISTING_PATH,
    OUTPUT_FILE,
    combine_options,
    memory_selection_options,
    source_selection_options,
)
from matchlight.cli.output import show_progress
from matchlight.core import limits
from matchlight.core.errors import MatchlightError
from matchlight.core.progress import ProgressCallback
from matchlight.formats.files import replace_control_characters
from matchlight.formats.memories import find_memory_files
from matchlight.formats.project import read_project
from matchlight.memory.memory import Memory
from matchlight.memory.units import Unit
from matchlight.models.files import save_model
from matchlight.models.perceptron import MAX_LENGTHS
from matchlight.text.languages import LanguagePair, normalise_code
from matchlight.workflows.evaluate import tuning
from matchlight.workflows.evaluate.experiment import METHODS, EvaluationConfig
from matchlight.workflows.evaluate.replay import Replay
from matchlight.workflows.evaluate.report import write_report
from matchlight.workflows.evaluate.results import Evaluation, Proportion, Table
from matchlight.workflows.evaluate.summary import CONDITION_LABELS, Report, evaluate_corpus
from matchlight.workflows.train.datasets import Corpus
from matchlight.workflows.train.hint_model import train_default
from matchlight.workflows.train.perceptron_fit import build_leave_one_out_table, fit_perceptron

_COLUMNS, _BAR_WIDTH = 79, 40


@dataclass(frozen=True)
class CorpusOptions:
    """The options that `train` and `evaluate` share. The field names are Click's parameter names."""

    files: tuple[Path, ...]
    memory: tuple[Path, ...]
    project: Path | None
    source_lang: str | None
    target_lang: str | None
    mt: tuple[str, ...]
    glossary: tuple[Path, ...]
    max_length: int
    units: int | None
    sample: int | None
    max_words: int

    @property
    def has_memory(self) -> bool:
        return bool(self.memory or self.files or self.project)

    def build_corpus(self) -> Corpus:
        """Return the corpus of the project and the files. Explicit languages override the project's."""
        paths, glossaries = [*self.memory, *self.files], [*self.glossary]
        source, target, sentences = self.source_lang, self.target_lang, True
        if not self.has_memory:
            raise click.UsageError("Give --project, or --memory with --source-lang and --target-lang.")
        if self.project:
            project = read_project(self.project)
            source, target = source or project.languages.source, target or project.languages.target
            paths, glossaries = [*project.list_memory_files(), *paths], [*project.list_glossary_files(), *glossaries]
            sentences = project.segment_sentences
        return replace(_create_corpus(paths, source, target, glossaries), sentences=sentences)

    def read_units(self, corpus: Corpus, progress: ProgressCallback) -> list[Unit]:
        return corpus.read(self.units, self.max_words, progress)


def _add_corpus_options(units: int, sample: int) -> Callable[[Callable], Callable]:
    """Return a decorator that adds the shared options, with the defaults `units` and `sample`.

    The command receives them as its first argument, a `CorpusOptions`.
    """

    def build_int_option(name: str, default: int, minimum: int, maximum: int | None, help: str) -> Callable:
        int_range = click.IntRange(minimum, maximum)
        return click.option(
            name, type=int_range, default=default, show_default=True, help=help, callback=_convert_zero_to_none
        )

    return combine_options(
        click.argument("files", nargs=-1, type=EXISTING_PATH),
        memory_selection_options,
        source_selection_options,
        build_int_option(
            "--max-length", 3, MAX_LENGTHS[0], MAX_LENGTHS[-1], "The perceptron's longest sub-segment, L."
        ),
        build_int_option("--units", units, 0, None, "Draw at most this many units of a memory. 0: all."),
        build_int_option("--sample", sample, 0, None, "Draw at most this many matches at each threshold. 0: all."),
        build_int_option("--max-words", 200, 1, limits.MAX_SEGMENT_WORDS, "Leave longer units out."),
        _collect_options,
    )


def _convert_zero_to_none(context: click.Context, parameter: click.Parameter, value: int) -> int | None:
    return value or None


def _collect_options(command: Callable) -> Callable:
    @functools.wraps(command)
    def run(**kwargs: Any) -> None:
        options = CorpusOptions(**{field.name: kwargs.pop(field.name) for field in fields(CorpusOptions)})
        command(options, **kwargs)

    return run


def _create_corpus(
    paths: Sequence[Path], source: str | None, target: str | None, glossaries: Sequence[Path] = ()
) -> Corpus:
    if not (source and target):
        raise click.UsageError("Give --source-lang and --target-lang. `matchlight inspect FILE` lists a file's.")
    return Corpus(find_memory_files(paths), LanguagePair(normalise_code(source), normalise_code(target)), glossaries)


def _validate_output_path(path: Path, suffixes: tuple[str, ...]) -> None:
    """Raise `MatchlightError` if `path` has no directory, or is a non-empty file without one of `suffixes`.

    It runs before the slow work, and keeps a mistyped path from overwriting a memory.
    """
    if not path.parent.is_dir():
        raise MatchlightError(f"There is no folder {path.parent} to write {path.name} in.")
    if path.is_file() and path.stat().st_size and path.suffix.lower() not in suffixes:
        raise MatchlightError(f"{path} exists and is not a {suffixes[0]} file, so it is not overwritten.")


def _report_problems(corpora: Sequence[Corpus]) -> None:
    for corpus in corpora:
        for problem in corpus.problems:
            click.echo(replace_control_characters(problem), err=True)


@click.command("evaluate")
@_add_corpus_options(units=tuning.DEFAULT_UNIT_COUNT, sample=tuning.DEFAULT_SAMPLE_SIZE)
@click.option(
    "--out-of-domain", multiple=True, type=EXISTING_PATH, help="A memory on another subject, to train on too."
)
@click.option("--method", "methods", multiple=True, type=click.Choice(METHODS), help="Compare only this with keep-all.")
@click.option(
    "--model", type=EXISTING_PATH, help="Measure this file from `matchlight train` in place of the shipped one."
)
@click.option("--html", type=OUTPUT_FILE, help="Also write a page with plots and sample matches.")
@click.option("--json", "as_json", is_flag=True, help="Print the figures as JSON.")
def evaluate_command(
    options: CorpusOptions,
    out_of_domain: tuple[Path, ...],
    methods: tuple[str, ...],
    model: Path | None,
    html: Path | None,
    as_json: bool,
) -> None:
    """Measure how much typing Matchlight would have saved on a memory, and how good its hints are."""
    if html:
        _validate_output_path(html, (".html", ".htm"))
    corpus = options.build_corpus()
    other_corpora = [_create_corpus(out_of_domain, *corpus.languages)] if out_of_domain else []
    config = EvaluationConfig(
        methods or METHODS, options.max_length, options.sample, model, options.units, options.max_words
    )
    with (
        show_progress() as progress,
        corpus.open_evidence(load_settings(), options.mt) as evidence,
    ):
        report = evaluate_corpus(corpus, other_corpora, evidence, config, progress)
    _report_problems([corpus, *other_corpora])
    click.echo(
        json.dumps(_serialize_experiment(report.experiment) | _serialize_replay(report.replay))
        if as_json
        else _format_report(report)
    )
    if html:
        write_report(html, report, overwrite=True)


def _format_report(report: Report) -> str:
    parts = [textwrap.fill(paragraph, _COLUMNS) for paragraph in report.summarize()]
    if report.replay:
        parts.insert(2, _format_bar_chart(report.replay))
    if evaluation := report.experiment:
        tables = [_format_table(table) for table in evaluation.build_tables() if table.rows[1:]]
        parts += [click.style("The experiment of the 2011 paper", bold=True), evaluation.summary]
        parts += [*tables, *evaluation.notes]
    return "\n\n".join(parts)


def _format_bar_chart(replay: Replay) -> str:
    lines = [
        f"{label:20}{'#' * round(_BAR_WIDTH * word_count / replay.typed_words[-1, 0]):{_BAR_WIDTH}}{word_count:>10,.0f}"
        for label, word_count in zip(CONDITION_LABELS, replay.typed_words[-1], strict=True)
    ]
    return "\n".join([click.style("Words to type", bold=True), *lines])


def _format_table(table: Table) -> str:
    name_width, *cell_widths = (max(map(len, column)) for column in zip(*table.rows, strict=True))
    lines = ["  ".join([name.ljust(name_width), *map(str.rjust, cells, cell_widths)]) for name, *cells in table.rows]
    return "\n".join([click.style(table.title, bold=True), *lines])


def _serialize_replay(replay: Replay | None) -> dict[str, Any]:
    if replay is None:
        return {"replay": None}
    names = "before", "segments", "scored", "words", "remaining", "remaining_with_matches"
    colours = {"green": replay.wrong_green, "red": replay.wrong_red}
    metrics = {name: getattr(replay, name) for name in names} | {"dated": bool(replay.times)}
    return {
        "replay": metrics | {name: {"words": errors.total, "wrong": errors.count} for name, errors in colours.items()}
    }


def _serialize_experiment(evaluation: Evaluation | None) -> dict[str, Any]:
    if evaluation is None:
        return {"units": {}, "matches": {}, "results": [], "notes": ["No held-out segment has a match of 50%."]}

    def serialize_row(row: dict[float, Proportion]) -> dict[float, Any]:
        return {
            threshold: {"percent": proportion.percent, "margin": proportion.margin, "words": proportion.total}
            if proportion.total
            else None
            for threshold, proportion in row.items()
        }

    results = [
        {
            "method": result.method,
            "variant": result.variant,
            "accuracy": serialize_row(result.accuracy),
            "coverage": serialize_row(result.coverage),
        }
        for result in evaluation.results
    ]
    return {"units": evaluation.units, "matches": evaluation.matches, "results": results, "notes": evaluation.notes}


@click.command("train")
@_add_corpus_options(units=10_000, sample=2_000)
@click.option(
    "--corpus",
    "other_corpora",
    type=(str, str, EXISTING_PATH),
    multiple=True,
    metavar="SOURCE_LANG TARGET_LANG PATH",
    help="A separate memory, with its own languages.",
)
@click.option("--method", type=click.Choice(["default", "perceptron"]), default="default", show_default=True)
@click.option("--output", "-o", type=OUTPUT_FILE, required=True, help="The model file to write, such as model.json.")
def train_command(
    options: CorpusOptions,
    other_corpora: tuple[tuple[str, str, Path], ...],
    method: str,
    output: Path,
) -> None:
    """Fit a model on translation memories. The file holds weights, and none of their text.

    --mt, --glossary, --max-length and --sample are for --method perceptron.
    """
    _validate_output_path(output, (".json",))
    corpora = [_create_corpus([path], source, target, options.glossary) for source, target, path in other_corpora]
    if options.has_memory or not other_corpora:
        corpora.insert(0, options.build_corpus())
    if method == "default" and (options.mt or options.glossary):
        raise click.UsageError("The default model is trained on the memory alone. Add --method perceptron.")
    if method == "perceptron" and not options.mt and not any(corpus.glossaries for corpus in corpora):
        raise click.UsageError("The perceptron needs a bilingual source: add --mt or --glossary.")

    with show_progress() as progress:
        memories = [options.read_units(corpus, progress) for corpus in corpora]
        if method == "default":
            content = {"hints": train_default(memories, progress).to_json()}
        else:
            tables = []
            for corpus, units in zip(corpora, memories, strict=True):
                with corpus.open_evidence(load_settings(), options.mt) as evidence:
                    memory = Memory.learn(units, progress)
                    tables.append(
                        build_leave_one_out_table(units, memory, evidence, options.max_length, options.sample, progress)
                    )
            content = fit_perceptron(tables, options.max_length, progress).to_json()
    data = [
        {"languages": corpus.languages, "units": len(units)} for corpus, units in zip(corpora, memories, strict=True)
    ]
    save_model(output, method, content, data)
    _report_problems(corpora)
    click.echo(f"Trained on {sum(map(len, memories)):,} units. The model is in {output}.")
    click.echo(
        "Use it with `matchlight advise --model FILE`, or in OmegaT with `matchlight config set hints.model FILE`."
    )
