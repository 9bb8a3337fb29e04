"""Reads XLIFF 1.2 and 2, including the states that Trados, memoQ and Phrase add."""

import re
from collections.abc import Iterator
from pathlib import Path

from matchlight.formats.inline_codes import convert_codes_to_tags, strip_inline_codes
from matchlight.formats.reader import Attribution, BilingualReader, parse_attribution
from matchlight.formats.xml import Element, XmlStream, get_language, get_local_name
from matchlight.text.languages import LanguagePair

_XML_SPACE = "{http://www.w3.org/XML/1998/namespace}space"
_INDENT = re.compile(r"[ \t]*\n[ \t\n]*")
_FINISHED_STATE = re.compile(r"translated|reviewed|signed-off|final")
_UNFINISHED_STATE = re.compile(r"new|initial|needs-.*|x-.*(?:fuzzy|draft|reject).*")
_UNREVIEWED_QUALIFIER = re.compile(r"fuzzy-match|mt-suggestion|leveraged-mt|rejected-.*")
_CONFIRMED_IN_TRADOS = ("Translated", "ApprovedTranslation", "ApprovedSignOff")
_UNCONFIRMED_BY_ATTRIBUTE = {
    "{MQXliff}status": ("NotStarted", "PreTranslated", "PartiallyEdited", "MachineTranslated", "Rejected"),
    "{http://www.memsource.com/mxlf/2.0}confirmed": ("0",),
}


class XliffReader(BilingualReader):
    """Reads an XLIFF file. If `tagged` is set, a source's inline codes become OmegaT's tags instead of being
    dropped.
    """

    def __init__(self, path: Path | str, languages: LanguagePair, *, tagged: bool = False) -> None:
        super().__init__(path, languages)
        self._tagged = tagged

    def iter_texts(self) -> Iterator[tuple[LanguagePair, str, str]]:
        stream = XmlStream(self.path, "an XLIFF file", ("xliff",), ("trans-unit", "unit"), embeds_files=True)
        for unit in stream:
            self.damaged = stream.damaged
            if _get_inherited_attribute(unit, "translate") == "no" or unit.get("restype") == "x-gettext-domain-header":
                continue
            original_data = {data.get("id", ""): data.text or "" for data in unit.iterfind("{*}originalData/{*}data")}
            languages = _read_languages(unit)
            for source, target in (
                _iter_segments_v2(unit) if get_local_name(unit) == "unit" else _iter_segments_v1(unit)
            ):
                self.attribution = _read_attribution(unit, source)
                yield languages, _read_text(source, original_data, self._tagged), _read_text(target, original_data)
        self.recovery_messages, self.truncated = stream.recovery_messages, stream.truncated


def _iter_segments_v1(unit: Element) -> Iterator[tuple[Element | None, Element | None]]:
    """Yield each source of a `trans-unit` with its finished target or None. `mrk` elements may segment the unit."""
    target = unit.find("{*}target")
    if target is not None and not _is_finished(unit, target):
        target = None
    sources, targets = _find_segment_markers(unit.find("{*}seg-source")), _find_segment_markers(target)
    if not sources or (target is not None and not targets):
        yield unit.find("{*}source"), target
        return
    states = {state.get("id"): state.get("conf") for state in unit.iterfind("{*}seg-defs/{*}seg")}
    for segment_id, source in sources.items():
        state = states.get(segment_id.replace("_x0020_", " "), _CONFIRMED_IN_TRADOS[0])
        yield source, targets.get(segment_id) if state in _CONFIRMED_IN_TRADOS else None


def _iter_segments_v2(unit: Element) -> Iterator[tuple[Element | None, Element | None]]:
    for segment in unit.iterfind("{*}segment"):
        yield segment.find("{*}source"), segment.find("{*}target") if _is_finished(unit, segment) else None


def _find_segment_markers(text: Element | None) -> dict[str, Element]:
    """Return the `mrk` elements that delimit the segments of `text`, by ID."""
    marks = () if text is None else text.iter("{*}mrk")
    return {mark.get("mid", ""): mark for mark in marks if mark.get("mtype") == "seg"}


def _is_finished(unit: Element, translation: Element) -> bool:
    """Return whether `translation` is finished. Many tools write no state, so the default is true."""
    state = translation.get("state", "")
    if _FINISHED_STATE.fullmatch(state) or unit.get("approved") == "yes":
        return True
    return not (
        _UNFINISHED_STATE.fullmatch(state)
        or _UNREVIEWED_QUALIFIER.fullmatch(translation.get("state-qualifier", ""))
        or any(unit.get(name) in values for name, values in _UNCONFIRMED_BY_ATTRIBUTE.items())
    )


def _read_attribution(unit: Element, source: Element | None) -> Attribution:
    """Return the attribution from the extensions of Trados or memoQ. XLIFF itself has none for a segment."""
    segment_id = "" if source is None else source.get("mid", "").replace("_x0020_", " ")
    for state in unit.iterfind("{*}seg-defs/{*}seg") if segment_id else ():
        if state.get("id") == segment_id:
            values = {value.get("key"): value.text for value in state.iterfind("{*}value")}
            return parse_attribution(values.get("last_modified_by"), values.get("modified_on"), "%m/%d/%Y %H:%M:%S")
    return parse_attribution(unit.get("{MQXliff}lastchanginguser"), unit.get("{MQXliff}lastchangedtimestamp"))


def _read_languages(unit: Element) -> LanguagePair:
    def get_code(side: str, root_attribute: str) -> str:
        text = unit.find(f"{{*}}{side}")
        local_code = "" if text is None else get_language(text)
        return (
            _get_inherited_attribute(unit, f"{side}-language")
            or _get_inherited_attribute(unit, root_attribute)
            or local_code
        )

    return LanguagePair(get_code("source", "srcLang"), get_code("target", "trgLang"))


def _read_text(element: Element | None, original_data: dict[str, str], tagged: bool = False) -> str:
    if element is None:
        return ""
    text = convert_codes_to_tags(element) if tagged else strip_inline_codes(element, original_data)
    return text if _get_inherited_attribute(element, _XML_SPACE) == "preserve" else _INDENT.sub(" ", text).strip()


def _get_inherited_attribute(element: Element, attribute: str) -> str:
    ancestor: Element | None = element
    while ancestor is not None and not ancestor.get(attribute):
        ancestor = ancestor.getparent()
    return "" if ancestor is None else ancestor.get(attribute, "")
