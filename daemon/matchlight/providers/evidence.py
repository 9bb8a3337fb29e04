"""Combines glossaries and MT services into one source of span translations and drafts."""

import threading
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Protocol

from matchlight.advice import Draft
from matchlight.core.errors import MatchlightError
from matchlight.providers.draft_context import DraftContext
from matchlight.providers.glossaries import Glossaries
from matchlight.providers.services import SERVICES
from matchlight.providers.services.base import Service, replace_control_characters
from matchlight.providers.source import RelatedSpans, SegmentPair, Source, SpanTranslation
from matchlight.providers.translator import Backoff, TranslatedText, Translator
from matchlight.text.languages import LanguagePair
from matchlight.text.tokens import Segment

if TYPE_CHECKING:
    from matchlight.memory.snapshot import Snapshot

_MAX_FRAGMENT_LENGTH = 300  # in characters; a longer fragment is a URL or a hash, not a few words

_SubSegments = list[tuple[int, int, str | None]]
"""The start, end and text of each sub-segment. The text is None if it has nothing to translate."""


class MachineSource:
    """An MT service as a black box. Sub-segments of each side are translated, and searched for on the other side."""

    def __init__(self, name: str, forward: Translator, backward: Translator) -> None:
        self._name, self._forward, self._backward = name, forward, backward
        self.offers_fragments = forward.service.offers_fragments

    @property
    def problems(self) -> list[str]:
        return self._forward.problems + self._backward.problems

    def find_related_spans(self, pairs: Sequence[SegmentPair], max_length: int) -> list[list[RelatedSpans]]:
        forward = _find_directed_links(pairs, self._forward, max_length)
        backward = _find_directed_links([(target, source) for source, target in pairs], self._backward, max_length)
        return [
            forward_links + [RelatedSpans(*link[2:], *link[:2]) for link in backward_links]
            for forward_links, backward_links in zip(forward, backward, strict=True)
        ]

    def translate_subsegments(self, source: Segment, max_length: int) -> list[SpanTranslation]:
        fragments = _extract_fragments(source, max_length)
        translations = self._forward.translate(_collect_unique_texts([fragments]))
        return [
            SpanTranslation(start, end, translation.text, self._name)
            for start, end, text in fragments
            # Services return unknown words unchanged.
            if text
            and (translation := translations.get(text))
            and translation.words not in ((), source.words[start:end])
        ]

    def get_draft(self, source: str, context: DraftContext) -> Draft | None:
        text = self._forward.get_draft(source, context)
        return Draft(text, self._name) if text else None

    def close(self) -> None:
        self._forward.close()
        self._backward.close()


def _find_directed_links(
    pairs: Sequence[SegmentPair], translator: Translator, max_length: int
) -> list[list[RelatedSpans]]:
    """Return, for each pair, the spans of its first segment whose translation occurs in its second."""
    fragments = [_extract_fragments(source, max_length) for source, _ in pairs]
    translations = translator.translate(_collect_unique_texts(fragments))
    return [
        list(_match_fragments(*pair, segment_fragments, translations, max_length))
        for pair, segment_fragments in zip(pairs, fragments, strict=True)
    ]


def _match_fragments(
    source: Segment,
    target: Segment,
    fragments: _SubSegments,
    translations: Mapping[str, TranslatedText],
    max_length: int,
) -> Iterator[RelatedSpans]:
    """Yield each of `fragments` with every span of `target` that equals its translation, or equals an untranslatable
    one.
    """
    spans_by_words = defaultdict(list)
    for start, end in _enumerate_spans(target, max_length):
        spans_by_words[target.words[start:end]].append((start, end))
    for start, end, text in fragments:
        if text is None or text in translations:
            words = source.words[start:end] if text is None else translations[text].words
            for span in spans_by_words.get(words, ()):
                yield RelatedSpans(start, end, *span)


def _enumerate_spans(segment: Segment, max_length: int) -> list[tuple[int, int]]:
    size = len(segment)
    return [(start, end) for start in range(size) for end in range(start + 1, min(start + max_length, size) + 1)]


def _extract_fragments(segment: Segment, max_length: int) -> _SubSegments:
    """Return all spans of at most `max_length` tokens. Those with only numbers, tags and marks are not to be sent."""
    is_word = [word[:1].isalpha() or word[-1:].isalpha() and word[0] != "%" for word in segment.words]
    normalized = replace(segment, text=replace_control_characters(segment.text))
    fragments: _SubSegments = []
    for start, end in _enumerate_spans(segment, max_length):
        text = normalized.get_text(start, end)
        fragments.append((start, end, text if any(is_word[start:end]) and len(text) <= _MAX_FRAGMENT_LENGTH else None))
    return fragments


def _collect_unique_texts(fragments: Iterable[_SubSegments]) -> list[str]:
    return list(dict.fromkeys(text for segment_fragments in fragments for _, _, text in segment_fragments if text))


class SourceSettings(Protocol):
    """The part of the user's settings that the services need. The caller loads them."""

    def get_enabled_services(self) -> Sequence[str]: ...

    def get_service_options(self, source: str) -> Mapping[str, str]: ...


class Evidence:
    """Combines all active bilingual sources. It is falsy if there are none, and is thread-safe."""

    def __init__(self, sources: Sequence[Source] = ()) -> None:
        self._sources = sources
        self._fragment_sources = [
            provider for provider in sources if not isinstance(provider, MachineSource) or provider.offers_fragments
        ]
        self.has_services = any(isinstance(source, MachineSource) for source in sources)
        self.glossaries = next((source for source in sources if isinstance(source, Glossaries)), None)

    def __bool__(self) -> bool:
        return bool(self._sources)

    def bind_memory(self, snapshot: "Snapshot", source: str) -> "Evidence":
        """Return the same sources, with the glossaries measured against `snapshot` for a request on `source`."""
        if not self.glossaries:
            return self
        glossaries = self.glossaries.bind_memory(snapshot, source)
        return Evidence([glossaries if provider is self.glossaries else provider for provider in self._sources])

    @property
    def problems(self) -> list[str]:
        """The sources' current errors, as sentences for the user."""
        return list(dict.fromkeys(problem for source in self._sources for problem in source.problems))

    def find_related_spans(
        self, pairs: Sequence[SegmentPair], max_length: int = 3, *, required: bool = True
    ) -> list[list[RelatedSpans]]:
        """Return, for each pair, the sorted span pairs that some source relates: the set M of the 2011 paper.

        `max_length` does not limit glossary terms. Unless `required`, fragments are sent only to the services whose
        `fragments` setting is on.
        """
        links_by_source = [
            source.find_related_spans(pairs, max_length)
            for source in (self._sources if required else self._fragment_sources)
        ]
        return [sorted({link for links in links_by_source for link in links[index]}) for index in range(len(pairs))]

    def translate_subsegments(self, source: Segment, max_length: int = 3) -> list[SpanTranslation]:
        """Return translations of the spans of `source`, glossary terms first, from the sources that offer fragments."""
        return [
            translation
            for provider in self._fragment_sources
            for translation in provider.translate_subsegments(source, max_length)
        ]

    def get_drafts(self, source: str, context: DraftContext) -> list[Draft]:
        """Return each service's translation of the whole of `source`, where one is available."""
        services = (provider for provider in self._sources if isinstance(provider, MachineSource))
        return [draft for service in services if (draft := service.get_draft(source, context))]

    def close(self) -> None:
        for source in self._sources:
            source.close()


def open_evidence(
    languages: LanguagePair,
    settings: SourceSettings,
    *,
    mt: Sequence[str] | None = None,
    glossaries: Sequence[Path] = (),
    on_answer: Callable[[], None] | None = None,
) -> Evidence:
    """Open `glossaries` and the services named in `mt`, or those enabled in `settings` if `mt` is None.

    Without `on_answer`, calls block until the services reply. With it, they return only cached results, and a
    background thread calls `on_answer` when a result arrives or the problems change.
    """
    sources: list[Source] = [Glossaries(glossaries, languages)] if glossaries else []
    for name in dict.fromkeys(settings.get_enabled_services() if mt is None else mt):
        backoff = Backoff()
        translators = [
            Translator(service, on_answer, backoff) for service in _create_service_pair(name, languages, settings)
        ]
        sources.append(MachineSource(name, *translators))
    evidence = Evidence(sources)
    if on_answer and evidence.glossaries:
        threading.Thread(target=evidence.glossaries.load_dictionaries, name="lemmas", daemon=True).start()
    return evidence


def test_source(name: str, languages: LanguagePair, settings: SourceSettings) -> tuple[bool, str]:
    """Return whether the service `name` translates in both directions, and a sentence for the user.

    Only one fixed word is sent, so the service need not be enabled.
    """
    try:
        for service in _create_service_pair(name, languages, settings):
            Translator(service).check_connection()
    except MatchlightError as error:
        return False, str(error)
    return True, f"{SERVICES[name].title} translates between {languages.source} and {languages.target}."


def _create_service_pair(name: str, languages: LanguagePair, settings: SourceSettings) -> list[Service]:
    """Return the service `name` for the forward and for the backward direction."""
    if name not in SERVICES:
        raise MatchlightError(f"There is no source {name!r}. The sources are: {', '.join(SERVICES)}.")
    directions = languages, LanguagePair(languages.target, languages.source)
    return [SERVICES[name](settings.get_service_options(name), direction) for direction in directions]
