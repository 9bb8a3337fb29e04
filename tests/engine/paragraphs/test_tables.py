"""Table tests of cutting, pairing, colouring, joining and completing long segments. The texts are model-written."""

from itertools import pairwise

import numpy as np
import pytest

from matchlight.advice import Suggestion
from matchlight.engine.context import RequestMatch
from matchlight.engine.paragraphs.colours import combine_colours
from matchlight.engine.paragraphs.completion import ParagraphTranslation
from matchlight.engine.paragraphs.joining import (
    TranslatedPart,
    adjust_initial_case,
    copy_source,
    is_faithful,
    is_mostly_translated,
    join_parts,
)
from matchlight.engine.paragraphs.pairing import ParagraphMatch, PassageAlignment
from matchlight.engine.paragraphs.segmentation import Bitext, Paragraph, is_long
from matchlight.memory.snapshot import Snapshot
from matchlight.qa.verify.verifier import Verifier
from matchlight.text.languages import LanguagePair

LANGUAGES, LEXICON = LanguagePair("en", "de"), Snapshot().stem_lexicon
SENTENCES = {
    "a": ("Open the lid slowly.", "Öffnen Sie langsam den Deckel."),
    "b": ("Add 3 cups of water to this tank!", "Geben Sie 3 Tassen Wasser in den Tank!"),
    "c": ("Is every lamp green?", "Sind alle Lampen grün?"),
    "d": ("Nobody may enter, ever.", "Niemand darf je eintreten."),
}


def build_text(keys, side=0):
    return " ".join(SENTENCES[key][side] for key in keys)


def find_cuts(paragraph):
    return paragraph.find_cuts(np.zeros(len(paragraph) + 1))


def align_passages(old_keys, new_keys, status="trusted"):
    source = Paragraph(build_text(new_keys), "en")
    match = RequestMatch(build_text(old_keys), build_text(old_keys, 1), status)
    return PassageAlignment(ParagraphMatch(match, source, LEXICON, LANGUAGES), find_cuts(source))


def translate_sentences(text, translations, language="en"):
    source = Paragraph(text, language)
    spans = [range(*ends) for ends in pairwise(find_cuts(source))]
    return source, [
        TranslatedPart(span, Suggestion(text, 0.9) if text else copy_source(source[span], untranslated=True))
        for span, text in zip(spans, translations, strict=True)
    ]


@pytest.mark.parametrize(
    ("source", "old_source", "translation", "expected"),
    [
        ("One two. Three four.", "", "", False),
        ("word " * 100, "", "", False),
        ("word " * 101, "", "", True),
        ("One two three. " * 16, "", "", False),
        ("One two three. " * 17, "", "", True),
        ("Short.", "word " * 101, "", True),
        ("Short.", "", "Wort " * 200, False),
        ("Short.", "", "Wort " * 201, True),
    ],
)
def test_is_long(source, old_source, translation, expected):
    assert is_long(source, "en", [old_source], [translation]) is expected


@pytest.mark.parametrize(
    ("language", "expected"),
    [
        ("en", ["Open it. ", "Is it on? ", "Yes!"]),
        ("en", ["Use version 2.5 of setup.exe now. ", "Then restart."]),
        ("zh", ["打开盖子。", "灯亮了吗？", "好！"]),
        ("ja", ["蓋を開けます。", "水を入れます。"]),
    ],
)
def test_a_paragraph_is_cut_at_its_sentence_ends(language, expected):
    paragraph = Paragraph("".join(expected), language)
    assert [paragraph[range(*ends)] for ends in pairwise(find_cuts(paragraph))] == [text.strip() for text in expected]


def test_a_sentence_without_punctuation_is_cut_to_the_length_limit():
    cuts = find_cuts(Paragraph("word " * 230, "en"))
    assert (cuts[0], cuts[-1]) == (0, 230)
    assert np.diff(cuts).max() <= 50


@pytest.mark.parametrize("keys", ["a", "ab", "abcd", "dcba"])
def test_a_bitext_is_cut_into_sentence_pairs(keys):
    bitext = Bitext(Paragraph(build_text(keys), "en"), Paragraph(build_text(keys, 1), "de"), LEXICON)
    passages = [(bitext.source[source], bitext.target[target]) for source, target in bitext.split_passages()]
    assert passages == [SENTENCES[key] for key in keys]


@pytest.mark.parametrize(
    ("old_keys", "new_keys", "paired_keys", "red_text", "gap_count"),
    [
        ("abc", "abc", "abc", "", 0),
        ("abc", "ac", "ac", SENTENCES["b"][1], 0),
        ("ac", "abc", "ac", "", 1),
        ("abc", "bca", "bc", SENTENCES["a"][1], 1),
        ("abc", "abd", "ab", SENTENCES["c"][1], 0),
    ],
    ids=["unchanged", "dropped", "added", "moved", "replaced"],
)
def test_sentences_are_paired_in_order_and_coloured(old_keys, new_keys, paired_keys, red_text, gap_count):
    alignment = align_passages(old_keys, new_keys)
    assert [pair.match.target for pair in alignment.monotone_pairs] == [SENTENCES[key][1] for key in paired_keys]
    advice = combine_colours(alignment, {})
    assert "".join(advice.target[change.start : change.end] for change in advice.changes) == red_text
    green_text = "".join(advice.target[word.start : word.end] for word in advice.words if word.hint == "keep")
    assert (green_text, len(advice.gaps)) == (build_text(paired_keys, 1).replace(" ", ""), gap_count)


def test_an_untrusted_match_is_not_green():
    assert {word.hint for word in combine_colours(align_passages("abc", "abc", "machine"), {}).words} == {None}


@pytest.mark.parametrize(
    ("text", "language", "translations", "expected"),
    [
        ("Open it. Close it.", "en", ["Auf.", "Zu."], "Auf. Zu."),
        ("Open it.\nClose it.", "en", ["Auf.", "Zu."], "Auf.\nZu."),
        ("Open it. Close it.", "en", ["打开。", "关闭。"], "打开。关闭。"),
        ("打开。关闭。", "zh", ["Open it.", "Close it."], "Open it. Close it."),
    ],
)
def test_parts_are_separated_as_the_source_and_the_scripts_require(text, language, translations, expected):
    source, parts = translate_sentences(text, translations, language)
    suggestion, spans = join_parts(parts, source)
    assert (suggestion.text, [expected[start:end] for start, end in spans]) == (expected, translations)


@pytest.mark.parametrize(("start", "expected"), [(0, "Dann"), (3, "dann"), (6, "Dann")])
def test_only_a_part_inside_a_sentence_loses_its_capital(start, expected):
    source = Paragraph("Open it, then wait. Then go.", "en")
    part = TranslatedPart(range(start, start + 1), Suggestion("Dann", 0.9))
    assert adjust_initial_case(part, source, "de").suggestion.text == expected


@pytest.mark.parametrize(
    ("translations", "expected"), [(["Auf.", "Zu."], True), (["Auf.", ""], True), (["", ""], False)]
)
def test_half_of_the_source_must_be_translated(translations, expected):
    assert is_mostly_translated(translate_sentences("Open it. Close it.", translations)[1]) is expected


@pytest.mark.parametrize(("text", "expected"), [("Auf. Nimm 3.", True), ("Auf. Nimm 4.", False), ("Auf. Nimm.", False)])
def test_the_joined_text_may_have_no_fault_that_its_parts_lack(text, expected):
    source, parts = translate_sentences("Open it. Take 3.", ["Auf.", "Nimm 3."])
    assert is_faithful(Suggestion(text, 0.9), parts, source, Verifier(LANGUAGES)) is expected


@pytest.mark.parametrize(
    ("typed", "expected_key", "expected_prefix"),
    [
        ("Öffnen Sie", "a", "Öffnen Sie"),
        ("Öffnen Sie langsam den Deckel. ", None, ""),
        ("Öffnen Sie langsam den Deckel. Geben Sie 3", "b", "Geben Sie 3"),
        ("Machen Sie langsam den Deckel auf. Geben Sie", "b", "Geben Sie"),
    ],
)
def test_the_typed_prefix_is_located_and_continued_to_the_end(typed, expected_key, expected_prefix):
    source, parts = translate_sentences(build_text("abc"), [SENTENCES[key][1] for key in "abc"])
    translation = ParagraphTranslation(source, parts, is_complete=True)
    span, prefix = translation.locate_prefix(typed)
    assert (span and source[span], prefix) == (expected_key and SENTENCES[expected_key][0], expected_prefix)
    completion = Suggestion(SENTENCES[expected_key][1], 0.9) if expected_key else None
    text = translation.extend_completion(typed, completion).text
    assert text.startswith(typed) and text.endswith(build_text("bc", 1))
