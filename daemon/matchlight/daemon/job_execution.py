"""Executes a pre-translation or evaluation in the job's process. No text is sent to a translation service."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path

from matchlight.api.advisor import Advisor
from matchlight.api.settings import load_settings
from matchlight.core.errors import MatchlightError
from matchlight.core.progress import ProgressCallback
from matchlight.core.typed_json import convert_request
from matchlight.daemon.messages import Evaluate, Message, Pretranslate
from matchlight.formats.project import read_project
from matchlight.jobs.output import validate_output_path, write_pretranslation
from matchlight.jobs.pretranslation import pretranslate
from matchlight.workflows.evaluate.experiment import EvaluationConfig
from matchlight.workflows.evaluate.report import write_report
from matchlight.workflows.evaluate.summary import evaluate_corpus
from matchlight.workflows.pages import validate_page_path
from matchlight.workflows.train.datasets import Corpus

OutputWriter = Callable[[], Message]
"""Writes the job's output file, and returns the `result` field of the reply to `job`."""


def execute_job(job: Message, progress: ProgressCallback) -> OutputWriter:
    """Compute the result of `job`, and return the function that writes it. Nothing is written before that is called."""
    request = convert_request(job["request"], Pretranslate | Evaluate)
    if isinstance(request, Evaluate):
        return _evaluate(request, progress)
    return _pretranslate(request, partial(_open_advisor, request.project, job["model"], job["commits"]), progress)


def _open_advisor(
    project_directory: str, model_path: str | None, commits: Sequence[tuple[str, str | None, str | None]]
) -> Advisor:
    """Open the project without translation services, and replay `commits` as (source, target, replaces)."""
    advisor = Advisor.from_project(project_directory, model=model_path, mt=[])
    for commit in commits:
        with suppress(MatchlightError):
            advisor.commit(*commit)
    return advisor


def _pretranslate(
    request: Pretranslate, open_advisor: Callable[[], Advisor], progress: ProgressCallback
) -> OutputWriter:
    project, output = read_project(request.project), Path(request.output)
    if not request.estimate_only:
        validate_output_path(output, request.overwrite, project.list_memory_files())
    with open_advisor() as advisor:
        job = pretranslate(
            request.sources, advisor, min_confidence=request.min_confidence, reopen=open_advisor, progress=progress
        )

    def write() -> Message:
        notes = (
            []
            if request.estimate_only
            else write_pretranslation(job, output, project.languages, request.overwrite, project)
        )
        return {"paragraphs": [*notes, *job.estimate.describe(), *job.problems], "table": job.estimate.to_table()}

    return write


def _evaluate(request: Evaluate, progress: ProgressCallback) -> OutputWriter:
    project, output = read_project(request.project), Path(request.output)
    validate_page_path(output, request.overwrite)
    corpus = Corpus(
        project.list_memory_files(), project.languages, project.list_glossary_files(), project.segment_sentences
    )
    with corpus.open_evidence(load_settings(), mt=[]) as evidence:
        report = evaluate_corpus(corpus, [], evidence, EvaluationConfig(methods=("default",)), progress)

    def write() -> Message:
        write_report(output, report, request.overwrite)
        return {"paragraphs": [*report.summarize(), *corpus.problems], "page": str(output)}

    return write
