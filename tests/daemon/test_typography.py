"""Word breaking, capitalisation and spacing for the plugin. The example texts are model-written."""

import re

import pytest
from hypothesis import given
from hypothesis import strategies as st
from tests.daemon.harness import write_project

from matchlight.daemon.typography import find_phrase, find_word_spans, fit_edits

texts = st.lists(st.sampled_from([*"ab İ.(“猫をก😀\u00a0\u200e\u0301\n\ud83d", "<b0>", "%s"]), max_size=12).map("".join)


def apply_fitted_edits(markup, replacement="", source="Source", language="en"):
    """Replace the spans of `markup` that are in square brackets, and return the resulting text."""
    text = re.sub(r"[][]", "", markup)
    matches = enumerate(re.finditer(r"\[.*?]", markup))
    spans = [(match.start() - 2 * index, match.end() - 2 * index - 2) for index, match in matches]
    for edit in fit_edits(source, text, spans, replacement, language):
        text = text[: edit.start] + edit.text + text[edit.end :]
    return text


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Yes, press <b0>Start</b0>.", "Yes,|press|<b0>Start</b0>|."),
        ("Stop. Go.", "Stop.|Go|."),
        ("l’écran (anti-reflet)\u00a0; oui", "l’écran|(anti-reflet)\u00a0;|oui"),
        ("Pay {{ the amount }} now", "Pay|{{ the amount }}|now"),
        ("यह नया है।", "यह|नया|है|।"),
        ("请检查电池。", "请|检查|电池|。"),
        ("检查，然后按<b0>开始</b0>", "检查，|然后|按|<b0>开始</b0>"),
        ("USBケーブルを「確認」", "USB|ケーブル|を|「確認」"),
        ("ตรวจสอบจักรยานทุกวัน", "ตรวจ|สอบ|จักรยาน|ทุก|วัน"),
        ("...", "..."),
        ("", ""),
    ],
)
def test_word_spans(text, expected):
    assert "|".join(text[start:end] for start, end in find_word_spans(text)) == expected


@given(texts)
def test_word_spans_are_ascending_and_cover_every_letter(text):
    spans = find_word_spans(text)
    offsets = [0, *(offset for span in spans for offset in span), len(text)]
    assert offsets == sorted(offsets) and all(start < end for start, end in spans)
    assert [*filter(str.isalpha, "".join(text[start:end] for start, end in spans))] == [*filter(str.isalpha, text)]


@pytest.mark.parametrize(
    ("text", "phrase", "language", "expected"),
    [
        ("Another one on the left", "the", "en", (15, 18)),
        ("The other", "the", "en", (0, 3)),
        ("bells", "bell", "en", None),
        ("bell", "", "en", None),
        ("الكتاب كتاب", "كتاب", "ar", (7, 11)),
        ("检查制动器", "制动", "zh", (2, 4)),
        ("USBケーブル", "USB", "ja", (0, 3)),
        ("İstek ve Işık", "ışık", "tr", (9, 13)),
        ("İstek ve Işık", "istek", "tr", (0, 5)),
        ("Kır", "kir", "tr", None),
    ],
)
def test_find_phrase(text, phrase, language, expected):
    assert find_phrase(text, phrase, language) == expected


@pytest.mark.parametrize(
    ("markup", "phrase", "source", "language", "expected"),
    [
        ("the[]now", "bell", "El timbre", "en", "the bell now"),
        ("the [brake].", "bell", "El timbre", "en", "the bell."),
        ("l’[]</b0>", "écran", "The screen", "fr", "l’écran</b0>"),
        ("前の[]を", "ブレーキ", "The brake", "ja", "前のブレーキを"),
        ("检查[]线", "USB", "The cable", "zh", "检查USB线"),
        ("ตรวจ[]ทุกวัน", "จักรยาน", "The bicycle", "th", "ตรวจจักรยานทุกวัน"),
        ("[]", "front brake", "Freno", "en", "Front brake"),
        ("[]", "front brake", "freno", "en", "front brake"),
        ("[]", "iPhone case", "Funda", "en", "iPhone case"),
        ("[]", "is it", "¿Es?", "en", "Is it"),
        ("[]", "brake", "刹车", "en", "Brake"),
        ("<b0>[]</b0>", "brake", "<b0>Freno</b0>", "en", "<b0>Brake</b0>"),
        ("2 []", "brakes", "Dos frenos", "en", "2 brakes"),
        ("[]", "istek listesi", "Wish list", "tr", "İstek listesi"),
        ("[]", "ışık", "Light", "tr-TR", "Işık"),
        ("[]", "ijzeren frame", "Iron frame", "nl", "IJzeren frame"),
        ("Het[]", "ijzer", "The iron", "nl", "Het ijzer"),
    ],
)
def test_insertion_gets_spaces_and_capital(markup, phrase, source, language, expected):
    assert apply_fitted_edits(markup, phrase, source, language) == expected


@pytest.mark.parametrize(
    ("markup", "expected"),
    [
        ("the [big] [red] car", "the car"),
        ("[The] [red] car", "car"),
        ("the car [here].", "the car."),
        ("yes[,] sir", "yes sir"),
        ("a ([red] car)", "a (car)"),
        ("a [red]<b0>car", "a <b0>car"),
        ("[all] [red]", ""),
        ("a “big [red]” car", "a “big” car"),
        ("a [red]“car”", "a “car”"),
        ("la voiture [rouge]\u00a0!", "la voiture\u00a0!"),
        ("هذه سيارة [حمراء]، نعم", "هذه سيارة، نعم"),
        ("这是[红色]汽车", "这是汽车"),
        ("[a ][b] c", "c"),
    ],
)
def test_deletion_leaves_no_redundant_space(markup, expected):
    assert apply_fitted_edits(markup) == expected


@given(st.lists(st.tuples(texts, texts), max_size=4))
def test_deletion_removes_only_its_spans_and_spaces(parts):
    markup = "".join(f"{kept_text}[{deleted.replace(chr(10), '')}]" for kept_text, deleted in parts)
    expected = "".join(kept_text for kept_text, _ in parts)
    assert apply_fitted_edits(markup).replace(" ", "") == expected.replace(" ", "")


@pytest.mark.slow
def test_fit_uses_utf16_offsets_and_target_language(open_window, tmp_path):
    window = open_window(write_project(tmp_path / "project", languages=("en", "tr")))
    reply = window.send_request("fit", source="🚲 Request", target="🚲 var", spans=[[3, 3]], replacement="istek")
    assert reply == {"edits": [{"start": 3, "end": 3, "text": "İstek "}]}
    reply = window.send_request("fit", source="", target="🚲 bir 🔋 iki", spans=[[0, 2], [7, 9]])
    assert reply == {"edits": [{"start": 6, "end": 9, "text": ""}, {"start": 0, "end": 3, "text": ""}]}
