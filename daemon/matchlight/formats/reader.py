"""The base classes of memory readers, and the attribution of an entry."""

import unicodedata
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from matchlight.core import limits
from matchlight.core.errors import MatchlightError
from matchlight.formats.files import format_language_mismatch, format_truncation, replace_control_characters
from matchlight.formats.xml import REPLACEMENT_CHARACTER
from matchlight.text.languages import UNDETERMINED, LanguagePair, find_language_pair, is_same_language, normalise_code
from matchlight.text.scripts import has_expected_scripts
from matchlight.text.sentences import split_in_order, split_sentence_pairs

MAX_AUTHOR_LENGTH = 80
CREATOR = "Matchlight"
"""The author of a pre-translated entry, until a translator changes it."""
_TIMESTAMP_LIMIT = 2**32

Pair = tuple[str, str]


class Attribution(NamedTuple):
    """The author and the time of an entry's last change."""

    author: str = ""
    timestamp: int = 0
    """Unix time in seconds, or 0 if unknown. It fits in 32 bits."""


def parse_attribution(author: str | None, date: str | None, date_format: str | None = None) -> Attribution:
    """Parse `author` and `date`, which is in ISO 8601 unless `date_format` is given. An invalid date gives 0."""
    return Attribution(
        _normalise_author(author) if author else "", _parse_timestamp(date.strip(), date_format) if date else 0
    )


@lru_cache(256)
def _normalise_author(author: str) -> str:
    return " ".join(replace_control_characters(author).split())[:MAX_AUTHOR_LENGTH]


def _parse_timestamp(date: str, date_format: str | None) -> int:
    try:
        moment = datetime.strptime(date, date_format) if date_format else datetime.fromisoformat(date)
    except ValueError:
        return 0
    seconds = int((moment if moment.tzinfo else moment.replace(tzinfo=UTC)).timestamp())
    return seconds if 0 < seconds < _TIMESTAMP_LIMIT else 0


class MemoryReader:
    """Iterates over the `(source, target)` pairs of a file. The counts and flags are valid after the iteration."""

    has_paragraphs = True

    def __init__(self, path: Path | str, languages: LanguagePair) -> None:
        self.path = Path(path)
        self.unit_count = 0
        self.skipped_count = 0
        self.declared_languages: dict[str, None] = {}
        """The file's language codes, as an ordered set."""
        self.attribution = Attribution()
        """The attribution of the pair that was yielded last."""
        self.recovery_messages: list[str] = []
        self.truncated = self.damaged = False
        self.has_omitted_translations = False
        """Whether OmegaT may offer translations that were skipped: unfinished, or in another language or script."""
        self._requested_languages = languages
        self._has_languages = self._has_other_script = False

    @property
    def languages(self) -> list[str]:
        return sorted(self.declared_languages)

    @property
    def damage_messages(self) -> list[str]:
        return [format_truncation(self.path, self.recovery_messages)] if self.truncated else self.recovery_messages

    def __iter__(self) -> Iterator[Pair]:
        self.unit_count = self.skipped_count = 0
        for pair in self._iter_pairs():
            if pair:
                self.unit_count += 1
                yield pair
            else:
                self.skipped_count += 1
            if self.unit_count + self.skipped_count > limits.MAX_MEMORY_UNITS:
                raise self._create_size_error()
        if self.skipped_count and not self.unit_count:
            raise MatchlightError(self._explain_empty_result())

    def iter_segments(self, segment_sentences: bool = True) -> Iterator[Pair]:
        """Yield the pairs, with paragraphs split into sentences and paired by content if `segment_sentences` is set."""
        for pair in self:
            if segment_sentences and self.has_paragraphs:
                yield from split_sentence_pairs(*pair, self._requested_languages)
            else:
                yield pair

    def iter_paragraphs(self, segment_sentences: bool = True) -> Iterator[list[Pair]]:
        """Yield, for each entry, the pairs that OmegaT offers. It pairs a paragraph's sentences by position."""
        for pair in self:
            is_split = segment_sentences and self.has_paragraphs
            yield split_in_order(*pair, self._requested_languages) if is_split else [pair]

    def _iter_pairs(self) -> Iterator[Pair | None]:
        """Yield the pair of each entry, or None for a skipped entry."""
        raise NotImplementedError

    def _record_languages(self, codes: Sequence[str]) -> None:
        self.declared_languages |= dict.fromkeys(normalise_code(code) for code in codes if code.strip())

    def _validate_pair(self, source: str, target: str, codes: Sequence[str]) -> Pair | None:
        """Return the pair in NFC, or None if a side is empty, too long, undecodable or in the wrong script.

        `codes` are the language codes that the file gives to the two texts.
        """
        self._has_languages = True
        if self.damaged and REPLACEMENT_CHARACTER in source + target:
            return None
        if not (source.strip() and target.strip()) or max(len(source), len(target)) > limits.MAX_SEGMENT_CHARACTERS:
            return None
        if not has_expected_scripts((source, target), codes, self._requested_languages):
            self._has_other_script = self.has_omitted_translations = True
            return None
        return unicodedata.normalize("NFC", source), unicodedata.normalize("NFC", target)

    def _create_size_error(self) -> MatchlightError:
        return MatchlightError(f"{self.path.name} has more than {limits.MAX_MEMORY_UNITS:,} entries, the limit.")

    def _explain_empty_result(self) -> str:
        notes = ["Its text is in another script."] if self._has_other_script else []
        return format_language_mismatch(
            self.path, self._requested_languages, self.languages, [*notes, *self.recovery_messages]
        )


class BilingualReader(MemoryReader):
    """Reads a file that is being translated in one direction, and that may not declare its languages."""

    def iter_texts(self) -> Iterator[tuple[LanguagePair, str, str]]:
        """Yield each entry's languages, source and translation. An unfinished translation is yielded as ""."""
        raise NotImplementedError

    def read_untranslated(self) -> list[str]:
        """Return the sources that lack a finished translation.

        Raise `MatchlightError` if the file is damaged or is not translated in the requested direction.
        """
        sources, is_forward = [], dict[LanguagePair, bool]()
        for codes, source, target in self.iter_texts():
            if codes not in is_forward:
                is_forward[codes] = self._resolve_direction(codes) == (0, 1)
            if is_forward[codes] and not target.strip():
                sources.append(source)
        if self.truncated or self.damaged and any(REPLACEMENT_CHARACTER in source for source in sources):
            raise MatchlightError(" ".join([f"{self.path.name} is damaged.", *self.recovery_messages]))
        if is_forward and not any(is_forward.values()):
            actual, expected = (
                " to ".join(code or "any language" for code in pair) for pair in (codes, self._requested_languages)
            )
            raise MatchlightError(f"{self.path.name} is translated from {actual}, not from {expected}.")
        return sources

    def _iter_pairs(self) -> Iterator[Pair | None]:
        indices_by_codes: dict[LanguagePair, tuple[int, int] | None] = {}
        for codes, *texts in self.iter_texts():
            if codes not in indices_by_codes:
                self._record_languages(codes)
                indices_by_codes[codes] = self._resolve_direction(codes)
            indices = indices_by_codes[codes]
            self.has_omitted_translations |= not (indices and texts[1].strip())
            if indices:
                pair_codes = codes[indices[0]], codes[indices[1]]
                yield self._validate_pair(texts[indices[0]], texts[indices[1]], pair_codes)
            else:
                yield None

    def _resolve_direction(self, codes: LanguagePair) -> tuple[int, int] | None:
        """Return the indices in `codes` of the requested source and target, or None.

        As in OmegaT, an undeclared language is assumed to be the project's. For the reverse direction, an undeclared
        source language is assumed to be English.
        """
        if all(
            not code or requested == UNDETERMINED.source or is_same_language(code, requested)
            for code, requested in zip(codes, self._requested_languages, strict=True)
        ) and not all(codes):
            return 0, 1
        return find_language_pair([codes.source or "en", codes.target], self._requested_languages)

    def _explain_empty_result(self) -> str:
        if self._has_languages and not self._has_other_script:
            return " ".join([f"{self.path.name} has no finished translation.", *self.recovery_messages])
        return super()._explain_empty_result()
