import pytest
from hypothesis import given
from hypothesis import strategies as st

from matchlight.text import encoding
from matchlight.text.edits import compute_fuzzy_score, compute_keep_labels
from matchlight.text.shortcuts import is_shortcut
from matchlight.text.tokens import tokenize

pytestmark = pytest.mark.windows


@pytest.mark.parametrize(
    ("text", "tokens"),
    [
        ("Pulse <b0>Aceptar</b0><x1/>.", "Pulse|<b0>|Aceptar|</b0>|<x1/>|."),
        ("%s de %2$d, {0}, {name} y %qE", "%s|de|%2$d|,|{0}|,|{name}|y|%qE"),
        ("1.500,20 € el 6.3.2014, 3D", "1.500,20|€|el|6.3.2014|,|3D"),
        ("a -20 ºC, 5-10, +.5 or 1e-3", "a|-20|ºC|,|5|-|10|,|+.5|or|1e-3"),
        ("at 5 p.m. on 04/07/2024 from 10.0.0.1", "at|5 p.m.|on|04/07/2024|from|10.0.0.1"),
        ("$name$ ${x} {{y}} %@ &brand;\\nv1.2.3", "$name$|${x}|{{y}}|%@|&brand;|\\n|v1.2.3"),
        ("see www.a.org/b, me@a.org, --force or `x y`.", "see|www.a.org/b|,|me@a.org|,|--force|or|`x y`|."),
        ("der /usr/bin-Ordner, a.xml und mg/kg", "der|/usr/bin|-|Ordner|,|a.xml|und|mg|/|kg"),
        ("{n, plural, one {# day} other {# days}}", "{n, plural,|one {|#|day|}|other {|#|days|}|}"),
        ("50%-a, 5 % de", "50|%|-|a|,|5|%|de"),
        ("删除图像", "删|除|图|像"),
        ("レイヤを選択", "レイヤ|を|選|択"),
        ("ภาษาไทยง่ายมาก", "ภาษา|ไทย|ง่าย|มาก"),
        ("\u202bاحفظ إصدارًا\u200f <b0>\u202c", "احفظ|إصدارًا|<b0>"),
        ("cafe\u0301 हिन्दी", "cafe\u0301|हिन्दी"),
        ("ok 👨‍👩‍👧🇪🇸!", "ok|👨‍👩‍👧|🇪🇸|!"),
        ("Sa~ve E&xit", "Sa~ve|E&xit"),
    ],
)
def test_tokens(text, tokens):
    assert [text[start:end] for start, end in tokenize(text).spans] == tokens.split("|")


def test_spellings_of_the_same_word_compare_equal():
    assert tokenize("Cafe\u0301 １２ ﾚｲﾔ").words == tokenize("café 12 レイヤ").words


def test_a_number_shares_its_stem_with_its_form_in_another_language():
    first, second, other = encoding.encode(["1.500,5 ١٥٠٠٥ 1.500,6"]).items
    assert first["stem"] == second["stem"] != other["stem"]


@given(st.text(st.one_of(st.characters(), st.sampled_from(" \n<>/b0%sd{}1.,ภา漢\u200f\u200d\u0301\ud800"))))
def test_spans_are_ordered_and_cover_every_letter(text):
    spans = tokenize(text).spans
    edges = [0, *(edge for span in spans for edge in span), len(text)]
    assert edges == sorted(edges) and all(start < end for start, end in spans)
    assert not any(
        character.isalnum() for start, end in zip(edges[::2], edges[1::2], strict=True) for character in text[start:end]
    )
    assert len(encoding.encode([text]).items) == len(spans)


def test_fuzzy_score_of_the_papers_example():
    old, new = (tokenize(f"la situación {word} parece ser difícil").words for word in ("humanitaria", "política"))
    assert compute_fuzzy_score(old, new) == pytest.approx(5 / 6)


def test_keep_labels_mark_substitutions_and_insertions():
    assert compute_keep_labels(list("abcd"), list("axcyd")) == ([True, False, True, True], {3})


@pytest.mark.parametrize(
    ("text", "expected"), [("ctrl shift O", True), ("Shift+ENTER", True), ("Control panel", False), ("Alt", False)]
)
def test_shortcut_detection(text, expected):
    assert is_shortcut(tokenize(text)) == expected
