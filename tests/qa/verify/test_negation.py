"""Table tests of the negation rule with an empty memory. The cases are model-written."""

import pytest
from tests.qa.verify.helpers import describe_faults, get_span_texts, parse_languages

from matchlight.memory.snapshot import Snapshot
from matchlight.qa.verify.negation import find_listed_negations, find_negation_faults
from matchlight.text.tokens import tokenize


@pytest.mark.parametrize(
    ("language", "text", "certain", "min_count"),
    [
        ("en", "Open the door.", [], 0),
        ("en", "Do not open it.", ["not"], 1),
        ("en", "Do not open it and don't touch it.", ["not", "don't"], 2),
        ("en", "Not only red but also blue.", [], 0),
        ("es", "No lo use nunca.", ["No", "nunca"], 1),
        ("fr", "Il ne marche pas.", ["ne", "pas"], 1),
        ("de", "Es gibt keine Datei.", ["keine"], 1),
        ("it", "Non aprire il file.", ["Non"], 1),
        ("pt", "Não abra o arquivo.", ["Não"], 1),
        ("ru", "Не открывайте файл.", ["Не"], 1),
    ],
)
def test_find_listed_negations(language, text, certain, min_count):
    segment = tokenize(text)
    negations = find_listed_negations(segment, language)
    assert (get_span_texts(segment, negations.certain), negations.min_count) == (certain, min_count)
    assert negations.is_language_known


@pytest.mark.parametrize(
    ("language", "text", "expected"),
    [("en", "The name is invalid.", ["invalid"]), ("de", "Der Name ist ungültig.", ["ungültig"])],
)
def test_negative_word_is_possible_but_not_certain(language, text, expected):
    segment = tokenize(text)
    negations = find_listed_negations(segment, language)
    assert (negations.certain, get_span_texts(segment, negations.possible)) == ([], expected)


@pytest.mark.parametrize(
    ("pair", "source", "target", "expected"),
    [
        ("en-es", "Never use it.", "No lo use nunca.", []),
        ("en-de", "It is not valid.", "Es ist ungültig.", []),
        ("en-zh", "Do not open it.", "不要打开它。", []),
        ("en-sw", "Do not open it.", "Usiifungue.", []),
        ("en-nl", "Do not open it.", "Open het.", [("negation", "source", "not", "")]),
        ("de-en", "Nicht öffnen.", "Open it.", [("negation", "source", "Nicht", "")]),
        ("en-ru", "Open the file.", "Не открывайте файл.", [("negation", "target", "Не", "")]),
        ("es-en", "No lo abra y no lo toque.", "Do not open it and touch it.", [("negation", "source", "no", "")]),
    ],
)
def test_find_negation_faults(pair, source, target, expected):
    source, target = tokenize(source), tokenize(target)
    faults = find_negation_faults(source, target, parse_languages(pair), Snapshot())
    assert describe_faults(faults, source, target) == expected
