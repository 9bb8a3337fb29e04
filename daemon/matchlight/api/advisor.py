"""The one entry point: a source and its matches in, advice out."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from os import PathLike
from pathlib import Path
from threading import Lock
from typing import Any, NamedTuple, Self

from matchlight.advice import Advice, Draft, Finding, Match, Side, Term
from matchlight.api.permissions import get_permissions
from matchlight.api.settings import load_settings
from matchlight.core import limits
from matchlight.core.errors import MatchlightError
from matchlight.core.progress import ProgressCallback, ignore_progress
from matchlight.engine.context import RequestMatch
from matchlight.engine.paragraphs.checking import check_paragraph
from matchlight.engine.paragraphs.segmentation import is_long, split_into_passages
from matchlight.engine.pipeline import Pipeline
from matchlight.engine.session import SegmentSession
from matchlight.engine.suggest.merge.trust import DraftTrust
from matchlight.formats.memories import find_memory_files
from matchlight.formats.project import read_project
from matchlight.formats.summary import describe_unread_files
from matchlight.memory.cache import FileProblem, MemoryCache
from matchlight.memory.counts import read_monolingual_models
from matchlight.memory.memory import Memory
from matchlight.memory.snapshot import Snapshot
from matchlight.memory.unrevised import StoredUnrevisedSuggestions
from matchlight.models.loading import HintModel, load_hint_model
from matchlight.providers.evidence import Evidence, open_evidence
from matchlight.qa.check.checker import check_translation
from matchlight.qa.terms.concordance import Entry, attach_origins, build_entry, look_up_phrase
from matchlight.qa.verify.verifier import Verifier
from matchlight.text.languages import UNDETERMINED, LanguagePair, normalise_code
from matchlight.text.tokens import MARK, tokenize

AnyPath = str | PathLike[str]
MAX_SESSIONS = 4
"""How many segments keep their decoding, so that the translator can type in them by turns."""


class _Request(NamedTuple):
    """What identifies a session. `matches` is None for the best matches in the memory."""

    source: str
    matches: tuple[Match | RequestMatch, ...] | None
    drafts: tuple[Draft, ...]
    snapshot: Snapshot


class Advisor:
    """Safe to share between threads. Close it, or use it in a `with` block, to stop any local MT process."""

    def __init__(
        self,
        memory: Memory,
        *,
        model: HintModel | None = None,
        evidence: Evidence | None = None,
        colour_all: bool = False,
        keep_drafts: bool = False,
        languages: LanguagePair = UNDETERMINED,
        problems: Sequence[FileProblem] = (),
        trust: DraftTrust | None = None,
    ) -> None:
        self.memory, self.evidence, self.languages = memory, evidence or Evidence(), languages
        self.problems = list(problems)
        """What was wrong with the memory's files."""
        self.trust = trust or DraftTrust()
        self._pipeline = Pipeline(
            model or load_hint_model(), self.evidence, languages, self.trust, colour_all, keep_drafts
        )
        self.needs_fragments = self._pipeline.needs_fragments
        self._sessions: dict[_Request, SegmentSession] = {}
        """Those that no thread is using, the least recently used first."""
        self._sessions_lock = Lock()

    @classmethod
    def from_files(
        cls, paths: AnyPath | Sequence[AnyPath], *, source_lang: str, target_lang: str, **options: Any
    ) -> Self:
        """Learn from TMX, XLIFF or PO files, or directories of them. The options are those of `_open`."""
        absolute_paths = [Path(path).absolute() for path in ([paths] if isinstance(paths, str | PathLike) else paths)]
        languages = LanguagePair(normalise_code(source_lang), normalise_code(target_lang))
        advisor = cls._open(
            ", ".join(map(str, absolute_paths)), find_memory_files(absolute_paths), languages, **options
        )
        if advisor.problems and not len(advisor.memory):
            advisor.close()
            raise MatchlightError("\n".join(problem.describe() for problem in advisor.problems))
        return advisor

    @classmethod
    def from_project(cls, folder: AnyPath, **options: Any) -> Self:
        """Learn from an OmegaT project, and use its glossaries and added texts. The options are those of `_open`."""
        project = read_project(Path(folder))
        project_files = project.list_glossary_files(), *project.list_text_files()
        for name, files in zip(("glossaries", "source_texts", "target_texts"), project_files, strict=True):
            options[name] = [*files, *options.get(name, ())]
        if options.get("mt") is None:
            # Nobody is asked here, but a service that was refused for this project in OmegaT stays out.
            permissions = get_permissions(project.directory, load_settings())
            options["mt"] = [permission.service.name for permission in permissions if permission.allowed is not False]
        advisor = cls._open(
            str(project.directory), project.list_memory_files(), project.languages, project.segment_sentences, **options
        )
        advisor.memory.set_unrevised(StoredUnrevisedSuggestions(project.directory))
        advisor.problems += [FileProblem(str(path), message) for path, message in describe_unread_files(project)]
        return advisor

    @classmethod
    def _open(
        cls,
        key: str,
        files: list[Path],
        languages: LanguagePair,
        sentences: bool = True,
        *,
        method: str | None = None,
        model: AnyPath | None = None,
        mt: Sequence[str] | None = None,
        glossaries: Sequence[AnyPath] = (),
        source_texts: Sequence[AnyPath] = (),
        target_texts: Sequence[AnyPath] = (),
        colour_all: bool = False,
        keep_drafts: bool | None = None,
        progress: ProgressCallback = ignore_progress,
    ) -> Self:
        """Load the user's settings and the cached memory `key`. `mt` and `keep_drafts` override their settings."""
        settings, hint_model = load_settings(), load_hint_model(method, Path(model) if model else None)
        evidence = open_evidence(languages, settings, mt=mt, glossaries=[Path(path) for path in glossaries])
        cache = MemoryCache(key, languages, size_limit=settings.get_cache_limit_bytes(), segment_sentences=sentences)
        memory, problems = cache.open(files, progress)
        memory.set_monolingual_models(read_monolingual_models(map(Path, source_texts), map(Path, target_texts)))
        if keep_drafts is None:
            keep_drafts = settings.get("drafts.keep_wording") == "true"
        return cls(
            memory,
            model=hint_model,
            evidence=evidence,
            colour_all=colour_all,
            keep_drafts=keep_drafts,
            languages=languages,
            problems=problems,
        )

    def advise(
        self,
        source: str,
        matches: Sequence[Match | RequestMatch] | None = None,
        *,
        drafts: Sequence[str | Draft] = (),
        typed: str = "",
        suggest: bool = True,
    ) -> Advice:
        """Return advice on `matches`, in their order, or on the five best matches in the memory.

        `drafts` are machine translations of `source`, which the suggestion merges with the memory. With `typed`, the
        suggestion starts with that text, and the rest of the advice is reused if only `typed` has changed. Without
        `suggest`, only the initial colours are computed.
        """
        _check_size(source, typed)
        if isinstance(drafts, str | Draft):
            raise MatchlightError("`drafts` must be a list of translations, not one translation.")
        request = _Request(
            source,
            None if matches is None else tuple(matches),
            tuple(Draft(draft) if isinstance(draft, str) else draft for draft in drafts),
            self.memory.snapshot,
        )
        with self._acquire_session(request) as session:
            if suggest and typed:
                return session.complete_prefix(typed)
            return session.advise("all" if suggest else "colours")

    def suggest(self, source: str) -> Advice:
        """Return the suggestion of `advise` sooner, without refined colours, replacements or phrases."""
        _check_size(source)
        return self._create_session(_Request(source, None, (), self.memory.snapshot)).advise("suggestion")

    def check(self, source: str, target: str) -> list[Finding]:
        """Return the findings in `target`, worst first. The memory's own units of `source` are no evidence."""
        _check_size(source, target)
        snapshot = self.memory.snapshot
        if is_long(source, self.languages.source, translations=[target]):
            return check_paragraph(source, target, snapshot, self._create_verifier(snapshot, source))
        return check_translation(source, target, snapshot, self.languages, self.evidence.glossaries)

    def terms(self, phrase: str, side: Side = "source") -> list[Term]:
        """Return the memory's counterparts of a `phrase` that is on `side`, the most frequent first."""
        _check_size(phrase)
        return attach_origins(look_up_phrase(self.memory.snapshot, phrase, side), self.memory.origins)

    def concordance(self, phrase: str, side: Side = "source") -> Entry:
        """Return what OmegaT's pane shows for `phrase`. If it is nowhere on `side`, the other side is tried."""
        _check_size(phrase)
        return build_entry(self.memory, phrase, side)

    def commit(self, source: str, target: str | None, replaces: str | None = None) -> None:
        """Add a translation to the memory, and withdraw the one that it `replaces`. Nothing is written to disk."""
        _check_size(source, target or "")
        self.memory.commit(source, target, replaces, self.languages)
        if target:
            for pair in split_into_passages(source, target, self.languages, self.memory.snapshot.stem_lexicon):
                self.trust.commit(*pair)

    def close(self) -> None:
        self.evidence.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    @contextmanager
    def _acquire_session(self, request: _Request) -> Iterator[SegmentSession]:
        """Take the session of `request` out of the cache while it is in use, so that no two threads share one."""
        with self._sessions_lock:
            session = self._sessions.pop(request, None)
        session = session or self._create_session(request)
        yield session
        with self._sessions_lock:
            # A session of a replaced snapshot cannot be requested again, and would keep that snapshot in memory.
            current = [item for item in self._sessions.items() if item[0].snapshot is request.snapshot]
            self._sessions = dict([*current, (request, session)][-MAX_SESSIONS:])

    def _create_session(self, request: _Request) -> SegmentSession:
        matches = self.memory.search(request.source) if request.matches is None else request.matches
        _check_request(matches, request.drafts)
        verifier = self._create_verifier(request.snapshot, request.source)
        return SegmentSession(self._pipeline, verifier, request.source, matches, request.drafts, self.memory.unrevised)

    def _create_verifier(self, snapshot: Snapshot, source: str) -> Verifier:
        return Verifier(self.languages, snapshot, self.evidence.bind_memory(snapshot, source).glossaries)


def _check_request(matches: Sequence[Match | RequestMatch], drafts: Sequence[Draft]) -> None:
    for name, items, limit in (("matches", matches, limits.MAX_MATCHES), ("drafts", drafts, limits.MAX_DRAFTS)):
        if len(items) > limit:
            raise MatchlightError(f"There are {len(items)} {name}. The limit is {limit}.")
    _check_size(*(text for match in matches for text in (match.source, match.target)))
    _check_size(*(draft.text for draft in drafts))


def _check_size(*texts: str) -> None:
    for text in texts:
        if len(text) > limits.MAX_SEGMENT_CHARACTERS or _count_words(text) > limits.MAX_SEGMENT_WORDS:
            raise MatchlightError(
                f"A segment is longer than the limit of {limits.MAX_SEGMENT_WORDS:,} words"
                f" or {limits.MAX_SEGMENT_CHARACTERS:,} characters."
            )


def _count_words(text: str) -> int:
    """Return the token count without punctuation marks, so that a form may have lines of dots."""
    kinds = tokenize(text).kinds
    return len(kinds) - kinds.count(MARK)
