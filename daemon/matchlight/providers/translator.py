"""Sends requests to one MT service, with caching, a budget, backoff and an optional background queue."""

import hashlib
import json
import sqlite3
import threading
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager, suppress
from functools import partial
from typing import NamedTuple

from matchlight.core.errors import MatchlightError
from matchlight.core.home import get_cache_directory
from matchlight.providers import tuning
from matchlight.providers.budget import Budget
from matchlight.providers.draft_context import DraftContext
from matchlight.providers.drafts import DraftRequest, build_draft_request, validate_reply
from matchlight.providers.services.base import Service, ServiceError, replace_control_characters
from matchlight.text.tokens import fold_token, split_leading_whitespace, split_raw_tokens

_CACHE_FORMAT = 1
_CREATE = "CREATE TABLE IF NOT EXISTS translations (fragment TEXT PRIMARY KEY, translation TEXT) WITHOUT ROWID"
_SELECT = "SELECT fragment, translation FROM translations WHERE fragment IN (SELECT value FROM json_each(?))"
MAX_QUEUED_FRAGMENTS = 3_000  # about the last few segments
MEMORY_CACHE_SIZE = 30_000
FAILURE_BACKOFF_SECONDS = 30.0  # some services ban a client that retries at once
_INVALID_REPLIES_MESSAGE = "gives replies that are not translations. Check the languages, or try another model."


class TranslationCache:
    """The disk cache of one service and direction, so that each text is paid for only once.

    The SQLite file is opened for each use, so it may be deleted at any time. A fragment is its own key, and a draft's
    key is a digest.
    """

    def __init__(self, service: Service) -> None:
        # The URL and the model affect the translations, but the key and the budget do not.
        engine_settings = [service.settings[option.name] for option in service.options if option.kind == "text"]
        digest = hashlib.sha256(json.dumps([_CACHE_FORMAT, *service.languages, *engine_settings]).encode()).hexdigest()[
            :16
        ]
        self._path = get_cache_directory() / "translations" / f"{service.name}-{digest}.sqlite"
        self.problem: str | None = None

    def get(self, fragments: Sequence[str], wait: bool) -> dict[str, str]:
        """Return the cached translations of `fragments`. Unless `wait`, a locked file counts as empty."""
        if fragments:
            with suppress(OSError, sqlite3.Error), self._connect(wait) as database:
                return dict(database.execute(_SELECT, [json.dumps(fragments)]))
        return {}

    def put(self, translations: Mapping[str, str]) -> None:
        """Store `translations`. A failure is reported in `problem` instead of raised."""
        try:
            with self._connect(wait=True) as database:
                database.executemany("INSERT OR REPLACE INTO translations VALUES (?, ?)", translations.items())
            self.problem = None
        except (OSError, sqlite3.Error) as error:
            self.problem = (
                f"Translations cannot be stored in {self._path.parent}, so they will be asked for again: {error}."
            )

    @contextmanager
    def _connect(self, wait: bool) -> Iterator[sqlite3.Connection]:
        """Yield a connection inside a transaction. A corrupt file is deleted before the error is re-raised."""
        self._path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        try:
            with closing(sqlite3.connect(self._path, timeout=10 if wait else 0)) as database, database:
                database.execute("PRAGMA synchronous = OFF")
                database.execute(_CREATE)
                yield database
        except sqlite3.DatabaseError as error:
            if error.sqlite_errorcode in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB):
                self._path.unlink(missing_ok=True)
            raise


class TranslatedText(NamedTuple):
    """A service's translation, with its folded tokens."""

    text: str
    words: tuple[str, ...]


class Backoff:
    """A period during which no request is sent to a service."""

    def __init__(self) -> None:
        self._deadline = 0.0

    @property
    def has_expired(self) -> bool:
        return time.monotonic() >= self._deadline

    def extend(self, seconds: float) -> None:
        self._deadline = max(self._deadline, time.monotonic()) + seconds


class Translator:
    """One service in one direction, with its caches and its budget.

    With `on_answer`, requests are queued for a worker thread, which calls it after each result or new problem. Without
    it, calls block.
    """

    def __init__(
        self, service: Service, on_answer: Callable[[], None] | None = None, server_backoff: Backoff | None = None
    ) -> None:
        """Both directions share `server_backoff`, because a server's rate limit applies to both."""
        self.service, self._on_answer = service, on_answer
        self._disk_cache = TranslationCache(service)
        self._budget = Budget(type(service), service.settings)
        self._memory_cache: dict[str, TranslatedText] = {}
        self._failure_message: str | None = None
        self._rejected_count = 0
        self._backoff, self._server_backoff = Backoff(), server_backoff or Backoff()
        self._request_lock = threading.Lock()
        self._fragment_queue: list[str] = []
        self._draft_queue: list[DraftRequest] = []
        self._queue_lock = threading.Lock()
        self._is_worker_running = self._closed = False

    @property
    def problems(self) -> list[str]:
        is_rejecting = self._rejected_count >= tuning.MAX_CONSECUTIVE_REJECTIONS
        rejection_message = f"{self.service.title} {_INVALID_REPLIES_MESSAGE}" if is_rejecting else None
        return [problem for problem in (self._failure_message, rejection_message, self._disk_cache.problem) if problem]

    def translate(self, fragments: Sequence[str]) -> dict[str, TranslatedText]:
        """Return the available translations of `fragments`: all, unless the service fails or the request is queued."""
        results = self._get_cached(fragments, wait=self._on_answer is None)
        missing = [fragment for fragment in fragments if fragment not in results]
        if self._on_answer is None:
            size = self.service.batch_size
            for start in range(0, len(missing), size):
                results |= self._fetch_fragments(missing[start : start + size])
        elif missing:
            self._enqueue(self._on_answer, fragments=missing)
        return results

    def get_draft(self, source: str, context: DraftContext) -> str | None:
        """Return the translation of the whole of `source`, or None if there is none or the request is queued."""
        request = build_draft_request(self.service, source, context)
        if request is None:
            return None
        draft = self._get_cached_draft(request, wait=self._on_answer is None)
        if draft is None and self._on_answer is None:
            draft = self._fetch_draft(request)
        elif draft is None and self._on_answer:
            self._enqueue(self._on_answer, requests=[request])
        return draft or None

    def check_connection(self) -> None:
        """Translate a fixed word without the cache, then close the service. Raises `MatchlightError` on failure."""
        try:
            if not self._send_draft_request(DraftRequest("hotel", DraftContext())):
                raise MatchlightError(f"{self.service.title} {_INVALID_REPLIES_MESSAGE}")
        finally:
            self.close()

    def close(self) -> None:
        self._closed = True
        self.service.close()

    def _can_request(self) -> bool:
        return not self._closed and self._backoff.has_expired and self._server_backoff.has_expired

    def _get_cached(self, keys: Sequence[str], wait: bool) -> dict[str, TranslatedText]:
        results = {key: result for key in keys if (result := self._memory_cache.get(key))}
        return results | self._cache_in_memory(self._disk_cache.get([key for key in keys if key not in results], wait))

    def _get_cached_draft(self, request: DraftRequest, wait: bool) -> str | None:
        """Return the cached draft or None. A rejected reply is cached as "", so that it is not requested again."""
        keys = request.compute_cache_keys()
        cached = self._get_cached(keys, wait)
        return next((cached[key].text for key in keys if key in cached), None)

    def _cache_in_memory(self, translations: dict[str, str]) -> dict[str, TranslatedText]:
        results = {
            key: TranslatedText(
                text, tuple(fold_token(split_leading_whitespace(token)[1]) for token in split_raw_tokens(text))
            )
            for key, text in translations.items()
        }
        if len(self._memory_cache) > MEMORY_CACHE_SIZE:
            self._memory_cache = {}
        self._memory_cache.update(results)
        return results

    def _fetch_fragments(self, batch: Sequence[str]) -> dict[str, TranslatedText]:
        with self._request_lock:
            if not self._can_request():
                return {}
            results = self._get_cached(batch, wait=True)  # another thread or process may have fetched some
            missing = [fragment for fragment in batch if fragment not in results]
            return results | self._request_translations(partial(self._send_fragments, missing)) if missing else results

    def _fetch_draft(self, request: DraftRequest) -> str | None:
        with self._request_lock:
            if self._can_request() and self._get_cached_draft(request, wait=True) is None:
                self._request_translations(
                    lambda: dict.fromkeys(request.compute_cache_keys(), self._send_draft_request(request))
                )
            return self._get_cached_draft(request, wait=True)

    def _request_translations(self, send: Callable[[], dict[str, str]]) -> dict[str, TranslatedText]:
        """Call `send` and cache its result. On failure, record the message, back off and return no translations."""
        try:
            translations = send()
        except MatchlightError as error:
            self._failure_message = str(error)
            self._backoff.extend(FAILURE_BACKOFF_SECONDS)
            return {}
        self._failure_message = None
        self._disk_cache.put(translations)
        return self._cache_in_memory(translations)

    def _send_fragments(self, fragments: Sequence[str]) -> dict[str, str]:
        with self._reserve_budget(sum(map(len, fragments))):
            texts = self.service.translate(fragments)
            if len(texts) != len(fragments) or not all(isinstance(text, str) for text in texts):
                raise ServiceError("did not give one translation for each fragment.")
        return {
            fragment: " ".join(replace_control_characters(text).split())
            for fragment, text in zip(fragments, texts, strict=True)
        }

    def _send_draft_request(self, request: DraftRequest) -> str:
        """Send `request`, and return the draft or "" if the reply is rejected."""
        with self._reserve_budget(len(self.service.format_draft_request(*request))):
            reply = self.service.translate_segment(*request)
            if not isinstance(reply, str):
                raise ServiceError("gave a reply that is not a translation.")
        draft = validate_reply(self.service, request, reply)
        self._rejected_count = 0 if draft else self._rejected_count + self.service.is_language_model
        return draft

    @contextmanager
    def _reserve_budget(self, character_count: int) -> Iterator[None]:
        """Reserve `character_count` for the block, and convert a `ServiceError` from it to a `MatchlightError`."""
        try:
            with self._budget.reserve(character_count):
                yield
        except ServiceError as error:
            self._server_backoff.extend(error.retry_after_seconds)
            raise MatchlightError(f"{self.service.title} {error}") from None

    def _enqueue(
        self, on_answer: Callable[[], None], fragments: Sequence[str] = (), requests: Sequence[DraftRequest] = ()
    ) -> None:
        """Queue `fragments` and draft `requests`, and start the worker thread if it is not running."""
        if not self._can_request():
            return
        with self._queue_lock:
            # Newest first, because the user has left the segments of the older requests.
            self._fragment_queue = list(dict.fromkeys([*fragments, *self._fragment_queue]))[:MAX_QUEUED_FRAGMENTS]
            others = [old for old in self._draft_queue if all(old.text != new.text for new in requests)]
            self._draft_queue = [*requests, *others][: tuning.MAX_QUEUED_DRAFTS]
            if not self._is_worker_running:
                self._is_worker_running = True
                threading.Thread(target=self._run_worker, args=[on_answer], name="translator", daemon=True).start()

    def _run_worker(self, on_answer: Callable[[], None]) -> None:
        while fetch := self._pop_next_fetch():
            problems = self.problems
            if (fetch() or self.problems != problems) and not self._closed:
                on_answer()

    def _pop_next_fetch(self) -> Callable[[], object] | None:
        """Return the next fetch to run, drafts before fragments, or None if the worker should exit."""
        with self._queue_lock:
            if not self._can_request():
                self._fragment_queue, self._draft_queue = [], []
            if self._draft_queue:
                return partial(self._fetch_draft, self._draft_queue.pop(0))
            size = self.service.batch_size
            batch, self._fragment_queue = self._fragment_queue[:size], self._fragment_queue[size:]
            self._is_worker_running = bool(batch)
            return partial(self._fetch_fragments, batch) if batch else None
