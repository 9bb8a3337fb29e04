"""Renders a review as one HTML page."""

from collections.abc import Iterator
from functools import partial
from itertools import cycle
from pathlib import PurePath

import regex
from babel import Locale, UnknownLocaleError

from matchlight.formats.files import replace_control_characters
from matchlight.text.atoms import PLACEHOLDER
from matchlight.text.languages import LanguagePair
from matchlight.workflows.pages import render_page
from matchlight.workflows.review.reviewing import HEADINGS, Review

_QUOTATIONS = regex.compile(r"(?<=“)([^“”]+)(?=”)")
_CODES = regex.compile(rf"(</?[A-Za-z][^<>]*>|{PLACEHOLDER})", regex.V1)


def render_review(review: Review, languages: LanguagePair) -> str:
    """Return the HTML page for `review`, whose units are in `languages`."""
    return render_page(
        "review.html.jinja",
        review=review,
        languages=languages,
        directions={code: _get_text_direction(code) for code in languages},
        headings=HEADINGS,
        get_file_name=lambda path: PurePath(path).name,
        make_printable=_make_lines_printable,
        split_codes=partial(_split_on, _CODES),
        split_quotations=partial(_split_on, _QUOTATIONS),
    )


def _get_text_direction(code: str) -> str:
    """Return the `dir` attribute for a language. "auto" would misjudge a text that starts with a Latin name."""
    try:
        return Locale.parse(code, sep="-").text_direction
    except (ValueError, UnknownLocaleError):
        return "auto"


def _split_on(pattern: regex.Pattern[str], text: str) -> Iterator[tuple[str, bool]]:
    """Yield the parts of `text`, each with whether it is a match of `pattern`, which has one group."""
    return zip(pattern.split(text), cycle([False, True]))


def _make_lines_printable(text: str) -> str:
    return "\n".join(map(replace_control_characters, text.split("\n")))
