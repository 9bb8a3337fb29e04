"""One open project in a worker: its memory, evidence and advisor, kept in sync with its files and the settings."""

import gc
import threading
import time
from collections.abc import Callable, Sequence
from pathlib import Path

from matchlight.advice import Match, Suggestion
from matchlight.api.advisor import Advisor
from matchlight.api.permissions import Permission, get_permissions
from matchlight.api.setting_definitions import SERVICE_TITLES
from matchlight.api.settings import Settings, load_settings
from matchlight.core import limits
from matchlight.core.errors import MatchlightError
from matchlight.daemon.jobs import JobManager
from matchlight.daemon.learning import MemoryUpdater, Revisions, read_file_stamps
from matchlight.daemon.messages import Advise, Fit, Follow, LookUp, Message, Pretranslate, describe_error
from matchlight.daemon.origins import build_drafts, build_matches, find_pretranslations
from matchlight.daemon.serialization import (
    parse_utf16_spans,
    serialize_advice,
    serialize_concordance_entry,
    serialize_edits,
    serialize_finding,
    serialize_suggestion,
)
from matchlight.daemon.stored_state import Dismissals, StoredTrust, compute_finding_id
from matchlight.daemon.typography import find_phrase, fit_edits
from matchlight.engine.suggest.merge.trust import DraftTrust
from matchlight.formats.project import PROJECT_FILE, Project, read_project
from matchlight.formats.summary import describe_unread_files
from matchlight.memory.counts import read_monolingual_models
from matchlight.memory.memory import Memory
from matchlight.memory.unrevised import StoredUnrevisedSuggestions
from matchlight.models.loading import load_hint_model
from matchlight.providers.evidence import Evidence, open_evidence
from matchlight.text.languages import UNDETERMINED, LanguagePair

MIN_POLL_INTERVAL_SECONDS = 1.0
MAX_POLL_INTERVAL_SECONDS = 10.0
EVIDENCE_WAIT_SECONDS = 0.2
STATUS_WAIT_SECONDS = 10.0


def _create_advisor(
    memory: Memory, evidence: Evidence, settings: Settings, languages: LanguagePair, trust: DraftTrust
) -> tuple[Advisor, str | None]:
    """Return the advisor that `settings` configure, and a warning if the shipped model replaces the user's."""
    try:
        model, problem = load_hint_model(path=settings.get_model_path()), None
    except MatchlightError as error:
        model, problem = load_hint_model(), f"{error} Matchlight's own model is used instead."
    colour_all = settings.get("hints.colour_all") == "true"
    advisor = Advisor(
        memory,
        model=model,
        evidence=evidence,
        colour_all=colour_all,
        keep_drafts=settings.get("drafts.keep_wording") == "true",
        languages=languages,
        trust=trust,
    )
    return advisor, problem


def warm_up() -> None:
    """Run one request, to load the modules and models that the first real request needs."""
    Advisor(Memory()).advise("the blue car", [Match("the red car", "el coche rojo")])
    gc.freeze()  # exclude these objects from full collections, which would delay a request


class OpenProject:
    """Handles the requests for the project in `directory`. A background thread polls its files and the settings."""

    def __init__(self, directory: Path) -> None:
        self._revisions = Revisions()
        self.jobs = JobManager(lambda: self._revisions.learning_progress)
        # Until omegat.project is read, hints come from the matches alone, and tm/mt still counts as machine output.
        self._project = Project(directory, UNDETERMINED, directory / "tm", directory / "glossary")
        self._memory_updater: MemoryUpdater | None = None
        self._evidence = Evidence()
        self._permissions: list[Permission] = []
        self._dismissals = Dismissals(directory)
        self._trust = StoredTrust(directory)
        self._unrevised = StoredUnrevisedSuggestions(directory)
        self._advisor, _ = _create_advisor(Memory(), self._evidence, Settings(), UNDETERMINED, self._trust)
        self._inputs: dict[str, object] = {}
        self._problems: dict[str, str | None] = {}
        self._unread_files: list[tuple[str, str]] = []
        self._refresh_lock = threading.Lock()
        self._refreshed = threading.Event()
        self._closed = threading.Event()
        self._run_steps([self._refresh_project, self._refresh_advisor])
        threading.Thread(target=self._run_poll_loop, name="watch", daemon=True).start()
        # Wait briefly, so that the first hints use a small glossary but a large one does not delay them.
        self._refreshed.wait(EVIDENCE_WAIT_SECONDS)

    def get_status(self, after: float | None) -> Message:
        """Reply to `status`. If `after` is a revision, first wait for a new revision or learning progress."""
        if after is not None:
            self._revisions.wait_for_change(after, STATUS_WAIT_SECONDS)
        # Read these first, so that a reply which reports the end of learning also includes its results.
        reply = {"learning": self._revisions.learning_progress, "revision": self._revisions.revision}
        general_problems = [*self._problems.copy().values(), *self._evidence.problems]
        problems: list[tuple[str | None, str | None]] = [(None, message) for message in general_problems]
        if updater := self._memory_updater:
            problems += [*((None, message) for message in updater.problems), *updater.file_problems]
        problems += self._unread_files
        return reply | {
            "checks_revision": self._revisions.checks_revision,
            "units": len(self._advisor.memory),
            "problems": [{"file": file, "message": message} for file, message in problems if message],
            "services": [
                {
                    "name": service.name,
                    "title": service.title,
                    "host": host,
                    "sends": service.describe_disclosure(self._advisor.needs_fragments),
                    "allowed": allowed,
                }
                for service, host, allowed in self._permissions
                if host is not None
            ],
        }

    def advise(self, request: Advise) -> Message:
        # Read this first, so that advice computed during a change has the old revision.
        revision = self._revisions.revision
        matches = build_matches(request, self._project, self._memory_updater)
        drafts = build_drafts(request, self._project)
        for text in find_pretranslations(request):
            self._unrevised.register_suggestion(request.source, Suggestion(text, confidence=0.0))
        advice = self._advisor.advise(request.source, matches, drafts=drafts, suggest=bool(request.suggest))
        return {"revision": revision, **serialize_advice(advice, self._project.languages)}

    def complete_prefix(self, request: Follow) -> Message:
        """Reply to `follow`. An empty prefix only builds the tables that the first keystroke needs."""
        matches = build_matches(request, self._project, self._memory_updater)
        drafts = build_drafts(request, self._project)
        advice = self._advisor.advise(request.source, matches, drafts=drafts, typed=request.typed or " ")
        return {"suggestion": serialize_suggestion(advice, self._project.languages) if request.typed else None}

    def commit(self, source: str, target: str | None, replaces: str | None) -> Message:
        self._advisor.commit(source, target, replaces=replaces)
        self.jobs.record_commit(source, target, replaces)
        self._revisions.invalidate_advice()
        return {"revision": self._revisions.revision}

    def check(self, source: str, target: str) -> Message:
        # An empty list of findings would report the translation as correct.
        self._require_initial_build_done()
        findings = [
            serialize_finding(finding, source, target) | {"id": compute_finding_id(finding, source, target)}
            for finding in self._advisor.check(source, target)
        ]
        return {"findings": [finding for finding in findings if finding["id"] not in self._dismissals]}

    def look_up(self, request: LookUp) -> Message:
        """Reply to `look_up`. A phrase of the segment's source is a source phrase, as OmegaT may prefill the target."""
        self._require_initial_build_done()
        is_in_source = find_phrase(request.source or "", request.phrase, self._project.languages.source)
        entry = self._advisor.concordance(request.phrase, "source" if is_in_source else request.side)
        return serialize_concordance_entry(entry)

    def fit(self, request: Fit) -> Message:
        """Reply to `fit`. It does not use the memory, so it also works during learning."""
        longest_result = len(request.target) + len(request.replacement) * len(request.spans)
        if max(len(request.source), longest_result) > limits.MAX_SEGMENT_CHARACTERS:
            raise MatchlightError(
                f"A segment is longer than the limit of {limits.MAX_SEGMENT_CHARACTERS:,} characters."
            )
        spans = parse_utf16_spans(request.spans, request.target)
        edits = fit_edits(request.source, request.target, spans, request.replacement, self._project.languages.target)
        return {"edits": serialize_edits(edits, request.target)}

    def pretranslate(self, request: Pretranslate) -> Message:
        return self.jobs.pretranslate(
            request, None if self._problems.get("model") else load_settings().get_model_path()
        )

    def dismiss_findings(self, ids: Sequence[str]) -> Message:
        self._dismissals.add(ids)
        self._revisions.invalidate_advice()
        return {}

    def restore_findings(self) -> Message:
        self._dismissals.clear()
        self._revisions.invalidate_checks()
        return {}

    def refresh(self) -> None:
        """Reload what has changed on disk. Save the project's state here too, so that no request waits for the disk."""
        self._run_steps([self._refresh_project, self._refresh_memory, self._refresh_evidence, self._refresh_advisor])
        self._run_steps([self._refresh_unread_files])
        self._refreshed.set()
        self._run_steps([self._refresh_texts, self._save_state])

    def close(self) -> None:
        self._run_steps([self._save_state])
        self._closed.set()
        with self._refresh_lock:
            if self._memory_updater:
                self._memory_updater.close()
            self._evidence.close()

    def _save_state(self) -> None:
        self._trust.save()
        self._unrevised.save()

    def _require_initial_build_done(self) -> None:
        if (updater := self._memory_updater) and updater.is_initial_build:
            raise MatchlightError("Matchlight is still learning from your memory.")

    def _run_poll_loop(self) -> None:
        """Call `refresh` until `close`, less often if it is slow. Change notifications would miss network drives."""
        interval = duration = 0.0
        while not self._closed.wait(interval):
            start_time = time.monotonic()
            self.refresh()
            previous_duration, duration = duration, time.monotonic() - start_time
            interval = min(MIN_POLL_INTERVAL_SECONDS + 50 * min(duration, previous_duration), MAX_POLL_INTERVAL_SECONDS)

    def _run_steps(self, steps: Sequence[Callable[[], None]]) -> None:
        """Run `steps` in order. A failing step keeps its previous state, is reported, and does not stop the others."""
        with self._refresh_lock:
            for step in steps:
                if self._closed.is_set():
                    return
                try:
                    step()
                    self._problems[step.__name__] = None
                except Exception as error:
                    self._problems[step.__name__] = describe_error(error)

    def _refresh_project(self) -> None:
        """Reload omegat.project if it has changed. New languages or segmentation need a new `MemoryUpdater`."""
        inputs = read_file_stamps([self._project.directory / PROJECT_FILE])
        if inputs != self._inputs.get("project"):
            project = read_project(self._project.directory)
            if self._memory_updater and (project.languages, project.segment_sentences) != (
                self._project.languages,
                self._project.segment_sentences,
            ):
                self._memory_updater.close()
                self._memory_updater = None
            if self._memory_updater is None:
                self._memory_updater = MemoryUpdater(
                    str(project.directory),
                    project.languages,
                    project.list_memory_files(),
                    self._revisions,
                    project.segment_sentences,
                )
                self._memory_updater.memory.set_unrevised(self._unrevised)
            self._project, self._inputs["project"] = project, inputs

    def _refresh_memory(self) -> None:
        # An unmounted drive lists no files, which must not count as their deletion.
        if self._memory_updater and self._project.directory.is_dir():
            self._memory_updater.poll_files(self._project.list_memory_files())

    def _refresh_unread_files(self) -> None:
        self._unread_files = [(str(path), message) for path, message in describe_unread_files(self._project)]

    def _refresh_texts(self) -> None:
        """Rebuild the monolingual models if the project's text files or its memory have changed."""
        memory, (source_files, target_files) = self._advisor.memory, self._project.list_text_files()
        inputs = (memory, read_file_stamps(source_files + target_files)) if source_files or target_files else None
        if inputs != self._inputs.get("texts"):
            memory.set_monolingual_models(read_monolingual_models(source_files, target_files))
            self._inputs["texts"] = inputs
            self._revisions.invalidate_checks()

    def _refresh_evidence(self) -> None:
        """Reopen the glossaries and services if their files, settings or permissions have changed."""
        settings = load_settings()
        service_settings = {
            name: value for name, value in settings.values.items() if name.split(".")[0] in SERVICE_TITLES
        }
        permissions = get_permissions(self._project.directory, settings)
        service_inputs = (service_settings, [permission.allowed for permission in permissions])
        if service_inputs != self._inputs.get("services"):
            # Close first, so that a refused service gets no further request even if a later step is slow or fails.
            self._evidence.close()
            self._permissions, self._inputs["services"], self._inputs["evidence"] = permissions, service_inputs, None
            self._revisions.invalidate_advice()
        languages, glossaries = self._project.languages, self._project.list_glossary_files()
        inputs = (languages, read_file_stamps(glossaries))
        if self._memory_updater and inputs != self._inputs.get("evidence"):
            self._evidence.close()
            allowed_services = [permission.service.name for permission in permissions if permission.allowed]
            self._evidence = open_evidence(
                languages,
                settings,
                mt=allowed_services,
                glossaries=glossaries,
                on_answer=self._revisions.invalidate_advice,
            )
            self._inputs["evidence"] = inputs

    def _refresh_advisor(self) -> None:
        """Create a new advisor if the settings, memory, evidence or model file have changed."""
        settings = load_settings()
        memory = self._memory_updater.memory if self._memory_updater else self._advisor.memory
        model_paths = [Path(settings.get("hints.model"))] if settings.get("hints.model") else []
        inputs = (settings, memory, self._evidence, read_file_stamps(model_paths))
        if inputs != self._inputs.get("advisor"):
            self._advisor, self._problems["model"] = _create_advisor(
                memory, self._evidence, settings, self._project.languages, self._trust
            )
            self._problems["settings"], self._inputs["advisor"] = settings.problem, inputs
            self._revisions.invalidate_checks()
