"""Tracks the suggestions that the translator committed without an edit, which are Matchlight's own output."""

import threading
from collections import OrderedDict
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated

import msgspec

from matchlight.advice import Suggestion
from matchlight.core.home import compute_state_name, get_unrevised_directory
from matchlight.core.typed_json import load_state, save_state
from matchlight.memory.units import compute_digest

_MAX_PENDING_SOURCES = 200
_Confidence = Annotated[float, msgspec.Meta(ge=0, le=1)]


class UnrevisedSuggestions:
    """The units that are unedited suggestions. It is thread-safe."""

    def __init__(self, confidences: Mapping[int, float] | None = None) -> None:
        self.confidences = confidences or {}
        """By unit digest: the suggestion's confidence, or 0 if it had marked words. An update replaces the mapping."""
        self._pending = OrderedDict[str, dict[int, float]]()
        self._lock = threading.Lock()

    def register_suggestion(self, source: str, suggestion: Suggestion) -> None:
        """Keep the digest of `suggestion` until `source` is committed. The least recent sources are evicted."""
        digest = compute_digest((source, suggestion.text))
        confidence = 0.0 if suggestion.doubtful or suggestion.untranslated else suggestion.confidence
        with self._lock:
            offered = self._pending[source] = self._pending.pop(source, {})
            offered[digest] = max(confidence, offered.get(digest, 0.0))
            if len(self._pending) > _MAX_PENDING_SOURCES:
                self._pending.popitem(last=False)

    def record_commit(self, source: str, added_digest: int | None, withdrawn_digest: int | None) -> None:
        """Add `added_digest` if it was suggested for `source`, and remove `withdrawn_digest`."""
        with self._lock:
            offered = self._pending.pop(source, {})
            if withdrawn_digest in self.confidences:
                self.confidences = {key: value for key, value in self.confidences.items() if key != withdrawn_digest}
            if added_digest in offered:
                self.confidences = {**self.confidences, added_digest: offered[added_digest]}


class StoredUnrevisedSuggestions(UnrevisedSuggestions):
    """A project's `UnrevisedSuggestions`, stored outside it as JSON without any text. A malformed file is ignored."""

    def __init__(self, project_directory: Path) -> None:
        self._path = get_unrevised_directory() / f"{compute_state_name(project_directory)}.json"
        stored = load_state(self._path, dict[int, _Confidence])
        super().__init__({digest: confidence for digest, confidence in stored.items() if 0 <= digest < 2**64})
        self._saved_confidences = self.confidences

    def save(self) -> None:
        """Write the digests if they have changed."""
        if (confidences := self.confidences) is self._saved_confidences:
            return
        save_state(self._path, confidences, "The list of unedited suggestions")
        self._saved_confidences = confidences
