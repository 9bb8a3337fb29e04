"""The user's glossaries, as a bilingual source whose entries are measured against the memory."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from copy import copy
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, Self

from matchlight.advice import Match
from matchlight.core.errors import MatchlightError
from matchlight.providers import tuning
from matchlight.providers.inflection import Similarity, get_inflection
from matchlight.providers.source import RelatedSpans, SegmentPair, SpanTranslation
from matchlight.providers.term_alternatives import expand_alternatives
from matchlight.providers.term_search import TermHit, TermIndex, find_name_span
from matchlight.providers.translation_search import Occurrence, find_occurrences, has_negated_occurrence, has_occurrence
from matchlight.text.function_words import is_function_word
from matchlight.text.language_facts import get_language_facts
from matchlight.text.languages import LanguagePair
from matchlight.text.tokens import Segment, tokenize

if TYPE_CHECKING:
    from matchlight.memory.snapshot import Snapshot
    from matchlight.providers.term_usage import Usage


class TermUse(NamedTuple):
    """A term at tokens `start` to `end` of a source. `allowed` starts with the preferred translation, or is empty."""

    start: int
    end: int
    allowed: tuple[str, ...]
    forbidden: tuple[str, ...]
    term: str
    """The term as the glossary spells it."""


class Glossaries:
    """The merged entries of the glossary files `paths`. A file that cannot be read is reported in `problems`."""

    def __init__(self, paths: Sequence[Path], languages: LanguagePair) -> None:
        from matchlight.providers.term_usage import UsageMeter  # imports numpy

        self.problems: list[str] = []
        self._languages = languages
        self._index = TermIndex(languages.source)
        self._meter = UsageMeter()
        for path in paths:
            try:
                self._load_glossary(path)
            except MatchlightError as error:
                self.problems.append(str(error))

    def bind_memory(self, snapshot: "Snapshot", source: str) -> Self:
        """Return a view that measures the entries against `snapshot`, without the translations of `source`."""
        view = copy(self)
        view._meter = self._meter.bind_memory(snapshot, source)
        return view

    def load_dictionaries(self) -> None:
        """Load the lemma dictionaries, which the first search would otherwise wait for."""
        for language in self._languages if self._index else ():
            get_inflection(language).lemmatizer.load_dictionary()

    def find_source_terms(self, source: Segment) -> list[TermUse]:
        """Return the certain occurrences of terms in `source`, in order, without those inside a longer term."""
        uses = self._find_certain_uses(source)
        return [use for use in uses if not any(_is_contained(use, other) for other in uses if other is not use)]

    def is_enforced(self, use: TermUse, source: Segment) -> bool:
        """Return whether the translators follow `use`. An unmeasured entry is enforced unless it is a function word."""
        if not use.allowed:
            return False
        usage = self._measure_usage(use, [source.get_text(use.start, use.end), use.term])
        if usage.unit_count < tuning.MIN_USAGE_UNITS:
            return not self._is_function_term(use.term)
        return usage.followed_count >= self._get_min_share(use.term) * usage.unit_count

    def is_translated(self, use: TermUse, source: Segment, target: Segment) -> bool:
        """Return whether `target` has an allowed translation, or copies a name of several words that has the term.

        If `source` is negative, the translation may have a negating prefix: "not visible" is "unsichtbar".
        """
        if any(has_occurrence(text, target, self._languages.target) for text in use.allowed):
            return True
        name = find_name_span(source, use.start, use.end)
        if len(name) > use.end - use.start and source.get_text(name.start, name.stop) in target.text:
            return True
        facts = get_language_facts(self._languages.source)
        is_negative = any(facts.find_spans(word_class, source.text) for word_class in ("not", "never", "negative"))
        return is_negative and any(has_negated_occurrence(text, target, self._languages.target) for text in use.allowed)

    def find_translation_spans(self, term: str, target: Segment) -> list[tuple[int, int]]:
        """Return the token spans at which `target` has `term`, in any inflection."""
        return [(occurrence.start, occurrence.end) for occurrence in self._find_occurrences([term], target)]

    def find_forbidden_spans(self, source: Segment, target: Segment) -> list[tuple[int, int, TermUse]]:
        """Return the start, end and term of each span of `target` that is a forbidden translation for `source`."""
        uses = self.find_source_terms(source)
        if not any(use.forbidden for use in uses):
            return []
        allowed = self._find_occurrences((text for use in uses for text in use.allowed), target)
        spans: dict[tuple[int, int], TermUse] = {}
        for use in uses:
            for occurrence in self._find_occurrences(use.forbidden, target):
                if occurrence.similarity > Similarity.SIMILAR and not any(
                    _is_preferred_reading(other, occurrence) for other in allowed
                ):
                    spans.setdefault((occurrence.start, occurrence.end), use)
        return sorted((start, end, use) for (start, end), use in spans.items())

    def find_related_spans(self, pairs: Sequence[SegmentPair], max_length: int) -> list[list[RelatedSpans]]:
        return [list(self._iter_related_spans(source, target)) for source, target in pairs]

    def translate_subsegments(self, source: Segment, max_length: int) -> list[SpanTranslation]:
        """Return the allowed translations of the certain terms that are enforced or that replace a forbidden one.

        A form that the memory translates as the glossary says is left to the memory, which also has its inflection.
        """
        return [
            SpanTranslation(use.start, use.end, text, "glossary", _has_own_capitals(use.term, text))
            for use in self._find_certain_uses(source)
            if use.forbidden or self.is_enforced(use, source) and not self._is_attested(use, source)
            for text in use.allowed
        ]

    def close(self) -> None:
        """There is nothing to release."""

    def _load_glossary(self, path: Path) -> None:
        from matchlight.formats.glossary import read_glossary_content

        content = read_glossary_content(path, self._languages)
        if problem := content.find_problem(path, self._languages):
            raise MatchlightError(problem)
        for row in sorted(content.pairs, key=lambda pair: pair not in content.preferred):
            for source, target in expand_alternatives(*row):
                self._index.ensure_entry(source).allowed.append(target)
        for row in content.forbidden:
            for source, target in expand_alternatives(*row):
                self._index.ensure_entry(source).forbidden.append(target)

    def _is_attested(self, use: TermUse, source: Segment) -> bool:
        """Return whether enough units have the term in the form that `source` has, with an allowed translation."""
        return self._measure_usage(use, [source.get_text(use.start, use.end)]).followed_count >= tuning.MIN_USAGE_UNITS

    def _is_function_term(self, term: str) -> bool:
        """Return whether `term` has only function words. An acronym, such as "IT", is none."""
        return not term.isupper() and all(
            is_function_word(word, self._languages.source) for word in tokenize(term).words
        )

    def _get_min_share(self, term: str) -> float:
        return tuning.MIN_FUNCTION_WORD_FOLLOWED_SHARE if self._is_function_term(term) else tuning.MIN_FOLLOWED_SHARE

    def _measure_usage(self, use: TermUse, forms: Sequence[str]) -> "Usage":
        key = use._replace(start=0, end=0)
        return self._meter.measure_usage(forms, key, partial(self._judge_unit, key), self._get_min_share(use.term))

    def _judge_unit(self, use: TermUse, unit: Match) -> bool | None:
        """Return whether `unit` follows `use`. It is None without the term, or with a translation forbidden since."""
        # Most units with "if" lack the term "IF", and need not be searched.
        if use.term.isalpha() and use.term.isupper() and use.term not in unit.source:
            return None
        source = tokenize(unit.source)
        if not any(other.term == use.term for other in self.find_source_terms(source)):
            return None
        target = tokenize(unit.target)
        if self.is_translated(use, source, target):
            return True
        return None if self._find_occurrences(use.forbidden, target) else False

    def _find_certain_uses(self, source: Segment) -> list[TermUse]:
        """Return one use per span, from its best-ranked entries: an entry for "datos" overrides one for "dato"."""
        uses = []
        for hits in _group_by_span(hit for hit in self._index.find_hits(source) if hit.is_certain):
            best_rank = max(hit.rank for hit in hits)
            # Entries that differ only in case share their forbidden translations.
            hits = [hit for hit in hits if hit.rank[0] == best_rank[0]]
            uses.append(_merge_hits([hit for hit in hits if hit.rank == best_rank or not hit.entry.allowed]))
        return uses

    def _iter_related_spans(self, source: Segment, target: Segment) -> Iterator[RelatedSpans]:
        """Yield the enforced terms of `source` that `target` has. The translation confirms an uncertain hit too."""
        for use in map(_merge_hits, _group_by_span(self._index.find_hits(source))):
            forbidden = self._find_occurrences(use.forbidden, target)
            for occurrence in self._find_occurrences(use.allowed, target):
                if self.is_enforced(use, source) and all(
                    _is_preferred_reading(occurrence, other) for other in forbidden if _is_contained(occurrence, other)
                ):
                    yield RelatedSpans(use.start, use.end, occurrence.start, occurrence.end)

    def _find_occurrences(self, terms: Iterable[str], target: Segment) -> list[Occurrence]:
        return [occurrence for term in terms for occurrence in find_occurrences(term, target, self._languages.target)]


def _group_by_span(hits: Iterable[TermHit]) -> list[list[TermHit]]:
    spans = defaultdict(list)
    for hit in hits:
        spans[hit.start, hit.end].append(hit)
    return [spans[span] for span in sorted(spans)]


def _merge_hits(hits: Sequence[TermHit]) -> TermUse:
    """Merge the `hits` of one span. A translation that one entry allows and another forbids is forbidden."""
    forbidden = dict.fromkeys(text for hit in hits for text in hit.entry.forbidden)
    allowed = dict.fromkeys(text for hit in hits for text in hit.entry.allowed if text not in forbidden)
    return TermUse(hits[0].start, hits[0].end, tuple(allowed), tuple(forbidden), hits[0].entry.text)


def _has_own_capitals(term: str, translation: str) -> bool:
    """Return whether the capitals of `translation` are part of its spelling, and not those of a capitalised row."""
    first_word = translation.split(" ")[0]
    return first_word[1:] != first_word[1:].lower() or not term[:1].isupper() or term == translation


def _is_contained(inner: TermUse | Occurrence, outer: TermUse | Occurrence) -> bool:
    return outer.start <= inner.start and inner.end <= outer.end


def _is_preferred_reading(allowed: Occurrence, forbidden: Occurrence) -> bool:
    """Return whether the words of `forbidden` match `allowed` at least as well, or are only a part of it."""
    if (allowed.start, allowed.end) == (forbidden.start, forbidden.end):
        return (allowed.similarity, allowed.is_verbatim) >= (forbidden.similarity, forbidden.is_verbatim)
    return _is_contained(forbidden, allowed)
