"""The monthly character budget of each service. Usage is stored outside the cache, which users may clear."""

import sqlite3
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from datetime import date

from matchlight.core.errors import MatchlightError
from matchlight.core.home import get_state_directory
from matchlight.providers.services.base import RefusedError, Service


class Budget:
    """The usage counter of one service, shared by all processes. Without a `budget` setting there is no limit."""

    def __init__(self, service: type[Service], settings: Mapping[str, str]) -> None:
        self._name, self._title = service.name, service.title
        self._path = get_state_directory() / "characters-sent.sqlite"
        self.limit = int(settings["budget"]) if "budget" in settings else None

    def get_usage(self) -> int:
        """Return the number of characters sent in the current month."""
        return self._add_usage(0, _get_current_month()) if self._path.exists() else 0

    @contextmanager
    def reserve(self, character_count: int) -> Iterator[None]:
        """Count `character_count` before the block runs, and refund it only if the block raises `RefusedError`.

        Raises `MatchlightError`, and counts nothing, if the total would exceed the limit.
        """
        month = _get_current_month()
        self._add_usage(character_count, month)
        try:
            yield
        except RefusedError:
            self._add_usage(-character_count, month)
            raise

    def _add_usage(self, character_count: int, month: str) -> int:
        """Add `character_count`, which may be negative, to the total of `month`, and return the new total."""
        if self.limit is None:
            return 0
        key = (self._name, month)
        with self._open_transaction() as database:
            database.execute("INSERT OR IGNORE INTO sent VALUES (?, ?, 0)", key)
            database.execute(
                "UPDATE sent SET total = total + ? WHERE source = ? AND month = ?", (character_count, *key)
            )
            (total,) = database.execute("SELECT total FROM sent WHERE source = ? AND month = ?", key).fetchone()
            if character_count > 0 and total > self.limit:
                raise MatchlightError(
                    f"{self._title} has reached this month's budget of {self.limit:,} characters. "
                    f"To send more, raise the setting {self._name}.budget."
                )
        return total

    @contextmanager
    def _open_transaction(self) -> Iterator[sqlite3.Connection]:
        """Yield a connection inside a transaction. Storage errors are raised as `MatchlightError`."""
        try:
            self._path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            with closing(sqlite3.connect(self._path, timeout=10)) as database, database:
                database.execute("CREATE TABLE IF NOT EXISTS sent (source, month, total, PRIMARY KEY (source, month))")
                yield database
        except (OSError, sqlite3.Error) as error:
            raise MatchlightError(
                f"Nothing is sent to {self._title}, because its budget cannot be kept in {self._path}: {error}."
            ) from error


def _get_current_month() -> str:
    return f"{date.today():%Y-%m}"
