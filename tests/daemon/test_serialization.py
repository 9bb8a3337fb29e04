import json
from dataclasses import asdict

from hypothesis import given
from hypothesis import strategies as st

from matchlight.advice import Advice, Change, Finding, Fragment, Match, MatchAdvice, Phrase, Suggestion, Word
from matchlight.daemon.serialization import create_utf16_converter, serialize_advice, serialize_finding
from matchlight.text.languages import LanguagePair


def create_advice(target_offset, text_offset, target="😀😀 red car", text="😀 blue car"):
    """Return advice with every kind of offset. The second words of `target` and `text` start at the given offsets."""
    red, blue = (target_offset, target_offset + 3), (text_offset, text_offset + 4)
    other = MatchAdvice("s", "plain", 0.5, [Word(0, 5, 0.9, "keep")])
    match = MatchAdvice("s", target, 0.7, [Word(*red, 0.1, "change")], [red[1]], True, [Change(*red, "a", "b", ["c"])])
    fragment = Fragment(*blue, "azul", "memory", Match("😀 rojo", "😀😀 Blue"))
    suggestion = Suggestion(text, 0.9, [blue], 1, [blue], [red], [blue], [fragment])
    return Advice([other, match], suggestion, [Phrase("azul", "blue")])


@given(st.lists(st.sampled_from("aé\u0301😀𠀀\uffff\ud83d\ude00")).map("".join))
def test_offsets_count_utf16_units(text):
    convert = create_utf16_converter(text)
    for offset in range(len(text) + 1):
        assert convert(offset) == len(text[:offset].encode("utf-16-le", "surrogatepass")) // 2


def test_every_offset_is_converted_against_its_own_text():
    expected = asdict(create_advice(5, 3))
    expected["suggestion"]["word_spans"] = [(0, 2), (3, 7), (8, 11)]
    expected["suggestion"]["fragments"][0]["example"] |= {"source_span": None, "target_span": (5, 9)}
    expected["phrases"][0]["capitalised"] = "Blue"
    assert json.dumps(serialize_advice(create_advice(3, 2), LanguagePair("es", "en"))) == json.dumps(expected)


def test_finding_is_converted_against_its_own_side():
    findings = [serialize_finding(Finding("number", side, 2, 3, ""), "😀😀5", "😀 6") for side in ("source", "target")]
    assert [(finding["start"], finding["end"]) for finding in findings] == [(4, 5), (3, 4)]
