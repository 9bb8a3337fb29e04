"""Renders fragments that the test selects, so that the results do not depend on trained weights."""

import pytest
from tests.memories import create_example_memory

from matchlight.engine.hints.comparison import Comparison
from matchlight.engine.suggest.render.writer import Writer
from matchlight.engine.suggest.retrieve.example_base import ExampleBase
from matchlight.engine.suggest.retrieve.phrase_table import build_phrase_table
from matchlight.providers.source import SpanTranslation
from matchlight.text.tokens import tokenize


def select_fragments(source, fragment_texts, terms=None):
    """Return a writer and the fragments with the texts in `fragment_texts`, which are separated by bars.

    They come from the example memory, from the glossary `terms` or from `source`.
    """
    words = tokenize(source).words
    translations = [
        SpanTranslation(words.index(word), words.index(word) + 1, text, "glossary") for word, text in terms or []
    ]
    base = ExampleBase(Comparison(source, [], create_example_memory().snapshot), [], translations)
    phrase_table = build_phrase_table(base, [])
    writer, fragments = Writer(base, phrase_table), []
    for text in fragment_texts.split("|"):
        candidates = [
            fragment
            for fragment in range(len(phrase_table))
            if tokenize(writer.write_phrase(fragment)).words == tokenize(text).words
        ]
        disjoint = [
            fragment
            for fragment in candidates
            if not (phrase_table.coverage_mask[fragment] & phrase_table.coverage_mask[fragments]).any()
        ]
        fragments.append(min(disjoint, key=lambda fragment: phrase_table.coverage_mask[fragment].argmax()))
    return writer, fragments


def render_sentence(*arguments):
    writer, fragments = select_fragments(*arguments)
    return writer.write_sentence(fragments).text


@pytest.mark.parametrize(
    ("source", "fragment_texts", "expected"),
    [
        ("Compruebe la batería.", "check|the|battery|.", "Check the battery."),
        ("Motor, batería y cargador.", "motor|,|battery|and|charger|.", "Motor, battery and charger."),
        ("Compruebe la batería (36 V).", "check|the|battery|(|36|v|)|.", "Check the battery (36 V)."),
        ("Compruebe la <b>batería</b>.", "check|the|<b>|battery|</b>|.", "Check the <b>battery</b>."),
        ("Compruebe batería/cargador", "check|battery|/|charger", "Check battery/charger"),
        ("Compruebe %s y {0}.", "check|%s|and|{0}|.", "Check %s and {0}."),
    ],
)
def test_marks_and_tags_are_spaced_conventionally(source, fragment_texts, expected):
    assert render_sentence(source, fragment_texts) == expected


def test_a_script_without_spaces_gets_none():
    assert render_sentence("batería nueva", "新|电池", [("batería", "电池"), ("nueva", "新")]) == "新电池"


@pytest.mark.parametrize(
    ("source", "fragment_texts", "expected"),
    [
        ("Freno delantero", "front|brake", "Front brake"),
        ("freno delantero", "front|brake", "front brake"),
        ("Batería y compruebe", "battery|and|check", "Battery and check"),
        ("COMPRUEBE LA BATERÍA", "check|the|battery", "CHECK THE BATTERY"),
        ("Compruebe el motor. Batería.", "check|the|motor|.|battery|.", "Check the motor. Battery."),
        ("<b>Freno delantero</b>", "<b>|front|brake|</b>", "<b>Front brake</b>"),
        ("Compruebe OmegaT y PDF", "check|omegat|and|pdf", "Check OmegaT and PDF"),
    ],
)
def test_capitals_follow_the_source_and_not_the_example(source, fragment_texts, expected):
    assert render_sentence(source, fragment_texts) == expected


def test_a_number_is_the_new_sources():
    assert render_sentence("Apriete el motor a 47 Nm.", "tighten|the|motor|to 47 nm|.") == "Tighten the motor to 47 Nm."


def test_a_phrase_gets_no_initial_capital():
    writer, fragments = select_fragments("Compruebe el freno delantero.", "front|brake")
    assert (writer.write_phrase(*fragments), writer.write_sentence(fragments).text) == ("front brake", "Front brake")


def test_fragment_spans_exclude_the_separators():
    writer, fragments = select_fragments("Compruebe el <b>freno delantero</b>.", "check the|<b>|front brake|</b>|.")
    sentence = writer.write_sentence(fragments)
    assert [sentence.text[start:end] for start, end in sentence.spans] == [
        "Check the",
        "<b>",
        "front brake",
        "</b>",
        ".",
    ]


def test_a_bullet_keeps_its_space_before_unspaced_text():
    assert render_sentence("- batería", "-|电池", [("batería", "电池")]) == "- 电池"


def test_a_sentence_opens_with_a_capital_after_a_caseless_source_that_opens_with_a_number():
    assert render_sentence("14 会", "meeting|14", [("会", "meeting")]) == "Meeting 14"
