"""Tracks, for each origin of drafts, how much this project's translator has had to edit them."""

from collections import OrderedDict
from collections.abc import Mapping, Sequence
from threading import Lock
from typing import NamedTuple

from rapidfuzz.distance import Levenshtein

from matchlight.advice import Draft
from matchlight.engine.suggest.merge import tuning
from matchlight.text.tokens import tokenize


class EditRecord(NamedTuple):
    """Exponentially decayed totals of word edits and words, so that recent commits count more."""

    edits: float = 0
    words: float = 0

    @property
    def edit_rate(self) -> float:
        return self.edits / max(self.words, 1)

    @property
    def weight(self) -> float:
        """The confidence in `edit_rate`: 0 with no commits, and tending to 1."""
        return self.words / (self.words + tuning.TRUST_PRIOR_WORDS)

    @property
    def weighted_edit_rate(self) -> float:
        return self.weight * self.edit_rate

    @property
    def is_poor(self) -> bool:
        return self.weighted_edit_rate > tuning.POOR_EDIT_RATE


class DraftTrust:
    """An `EditRecord` for each origin. It is thread-safe. `records` holds no text, and may be stored and restored."""

    def __init__(self, records: Mapping[str, EditRecord] | None = None) -> None:
        self.records = dict(records or {})
        self._pending_drafts: OrderedDict[str, Sequence[Draft]] = OrderedDict()
        self._lock = Lock()

    def __getitem__(self, origin: str) -> EditRecord:
        return self.records.get(origin) or EditRecord(*tuning.INITIAL_RECORDS.get(origin, ()))

    def register_drafts(self, source: str, drafts: Sequence[Draft]) -> None:
        """Keep `drafts` until `source` is committed. The least recently registered sources are evicted."""
        with self._lock:
            self._pending_drafts[source] = drafts
            self._pending_drafts.move_to_end(source)
            if len(self._pending_drafts) > tuning.MAX_PENDING_SEGMENTS:
                self._pending_drafts.popitem(last=False)

    def commit(self, source: str, target: str) -> None:
        """Add the edit distance from each pending draft of `source` to `target` to the record of its origin."""
        target_words = tokenize(target).words
        with self._lock:
            for draft in self._pending_drafts.pop(source, ()):
                draft_words, record = tokenize(draft.text).words, self[draft.origin]
                increments = Levenshtein.distance(draft_words, target_words), max(len(draft_words), len(target_words))
                self.records[draft.origin] = EditRecord(
                    *(
                        tuning.TRUST_DECAY * total + increment
                        for total, increment in zip(record, increments, strict=True)
                    )
                )
