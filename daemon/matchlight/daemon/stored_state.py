"""Per-project state: dismissed findings and the trust in each source of drafts.

It is stored outside the project, and contains no translation text.
"""

import hashlib
import json
import threading
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated

import msgspec

from matchlight.advice import Finding
from matchlight.core.atomic import write_atomically
from matchlight.core.errors import MatchlightError
from matchlight.core.home import compute_state_name, get_dismissals_directory, get_trust_directory
from matchlight.core.typed_json import load_state, save_state
from matchlight.engine.suggest.merge.trust import DraftTrust, EditRecord

_Count = Annotated[float, msgspec.Meta(ge=0)]


def compute_digest(*texts: str) -> str:
    """Return 32 hex digits that identify `texts` without revealing them."""
    return hashlib.sha256(json.dumps(texts).encode()).hexdigest()[:32]


def compute_finding_id(finding: Finding, source: str, target: str) -> str:
    """Return an ID for `finding` that is unchanged if other words of `target` or the finding's message change."""
    span_text = (source if finding.side == "source" else target)[finding.start : finding.end]
    return compute_digest(source, finding.kind, finding.side, span_text)


class Dismissals:
    """The IDs of one project's dismissed findings, stored one per line. Thread-safe."""

    def __init__(self, project_directory: Path) -> None:
        self._path = get_dismissals_directory() / f"{compute_state_name(project_directory)}.txt"
        self._save_lock = threading.Lock()
        try:
            self._ids = frozenset(self._path.read_text("ascii", errors="ignore").split())
        except OSError:
            self._ids = frozenset()

    def __contains__(self, finding_id: str) -> bool:
        return finding_id in self._ids

    def add(self, ids: Iterable[str]) -> None:
        with self._save_lock:
            self._save(self._ids.union(ids))

    def clear(self) -> None:
        with self._save_lock:
            self._save(frozenset())

    def _save(self, ids: frozenset[str]) -> None:
        try:
            self._path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            write_atomically(
                self._path, "".join(f"{finding_id}\n" for finding_id in sorted(ids)).encode(), private=True
            )
        except OSError as error:
            raise MatchlightError(
                f"Dismissed findings cannot be saved in {self._path.parent}: {error.strerror}."
            ) from error
        self._ids = ids


class StoredTrust(DraftTrust):
    """A project's `DraftTrust`, stored as JSON. A malformed file is ignored."""

    def __init__(self, project_directory: Path) -> None:
        self._path = get_trust_directory() / f"{compute_state_name(project_directory)}.json"
        stored_counts = load_state(self._path, dict[str, tuple[_Count, _Count]])
        self._saved_records = {origin: EditRecord(*counts) for origin, counts in stored_counts.items()}
        super().__init__(self._saved_records)

    def save(self) -> None:
        """Write the records if they have changed, so that a project without drafts creates no file."""
        if (records := self.records.copy()) == self._saved_records:
            return
        save_state(self._path, records, "What was learned about machine translation")
        self._saved_records = records
