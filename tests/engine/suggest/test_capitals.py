"""The case of output tokens in their new positions. The texts are model-written.

A token is given as its example, with ‹ and › around it, and the position of the source token that it translates.
"""

import pytest
from tests.engine.suggest.output_tokens import read_token

from matchlight.engine.suggest.render.capitals import set_capitals
from matchlight.text.tokens import tokenize


def recase(source, examples, language, corpus=(), is_sentence=True, **fields):
    """Return the recased tokens, joined by spaces."""
    tokens = [read_token(*example, corpus, **fields) for example in examples]
    set_capitals(tokens, tokenize(source), language, is_sentence)
    return " ".join(token.text for token in tokens)


@pytest.mark.parametrize(
    ("source", "language", "example", "expected"),
    [
        ("Batería", "en", "the ‹battery›", "Battery"),
        ("batería", "en", "the ‹battery›", "battery"),
        ("batería", "en", "‹Battery› low", "battery"),
        ("School", "fr", "une ‹école›", "École"),
        ("Name", "ru", "его ‹имя›", "Имя"),
        ("Name", "el", "το ‹όνομα›", "Όνομα"),
        ("Cancel", "tr", "bir ‹iptal›", "İptal"),
        ("light", "tr", "‹Işık› yok", "ışık"),
        ("Iron", "nl", "het ‹ijzer›", "IJzer"),
        ("Phone", "en", "an ‹iPhone›", "iPhone"),
        ("Car", "ar", "‹سيارة›", "سيارة"),
        ("车", "en", "the ‹car›", "Car"),
        ("سيارة", "en", "the ‹car›", "Car"),
    ],
)
def test_the_first_word_follows_the_sources_case(source, language, example, expected):
    assert recase(source, [(example, 0)], language) == expected


@pytest.mark.parametrize(
    ("source", "language", "example", "corpus", "expected"),
    [
        ("x batería", "en", "‹Battery› low", (), "x battery"),
        ("x batería", "en", "‹Battery› low", ("the battery",), "x battery"),
        ("x lunes", "en", "‹Monday› is free", ("on Monday",), "x Monday"),
        ("x Londres", "en", "‹London› is big", (), "x London"),
        ("x lunes", "en", "on ‹Monday›", (), "x Monday"),
        ("x documento", "en", "‹PDF› files", (), "x PDF"),
        ("x window", "de", "‹Fenster› schließen", (), "x Fenster"),
        ("x close", "de", "‹Schließen› Sie es", ("Fenster schließen",), "x schließen"),
        ("x cancel", "tr", "‹İptal› et", (), "x iptal"),
    ],
)
def test_a_later_word_loses_only_a_positional_capital(source, language, example, corpus, expected):
    assert recase(source, [("a ‹x›", 0), (example, 1)], language, corpus) == expected


@pytest.mark.parametrize(
    ("source", "examples", "expected"),
    [
        ("Uno. Dos", [("‹one›", 0), ("a‹.› B", 1), ("‹two›", 2)], "One . Two"),
        ("Uno dos", [("‹one›", 0), ("a‹.› B", -1), ("‹two›", 1)], "One . Two"),
        ("Uno, Dos", [("‹one›", 0), ("a‹,› b", 1), ("‹two›", 2)], "One , two"),
        ("Nota: Dos", [("‹note›", 0), ("a‹:› b", 1), ("‹two›", 2)], "Note : Two"),
        ("Nota: dos", [("‹note›", 0), ("a‹:› b", 1), ("‹Two›", 2)], "Note : two"),
        ("Pulse “Modo", [("‹press›", 0), ("‹“›a", 1), ("‹mode›", 2)], "Press “ Mode"),
        ("Pulse <b0>Modo", [("‹press›", 0), ("‹<b0>›", 1), ("‹mode›", 2)], "Press <b0> Mode"),
        ("<b0>Uno</b0> Dos", [("‹<b0>›", 0), ("‹one›", 1), ("‹</b0>›", 2), ("‹two›", 3)], "<b0> One </b0> two"),
        ("¿Listo", [("‹ready›", 1)], "Ready"),
        ("Hay 3", [("‹3›", 1), ("‹Remain›", 0)], "3 remain"),
        ("Falta %s", [("‹%s›", 1), ("‹missing›", 0)], "%s missing"),
        ("14 会", [("‹meeting›", 1), ("‹14›", 0)], "Meeting 14"),
    ],
)
def test_a_word_after_an_opening_mark_or_tag_follows_the_source(source, examples, expected):
    assert recase(source, examples, "en") == expected


@pytest.mark.parametrize(
    ("source", "language", "word", "expected"),
    [
        ("CLOSE THE DOOR", "fr", "fenêtre", "FENÊTRE"),
        ("CLOSE THE DOOR", "de", "schließen", "SCHLIESSEN"),
        ("CLOSE THE DOOR", "tr", "işlemi", "İŞLEMİ"),
        ("CLOSE THE DOOR", "el", "κλείσιμο", "ΚΛΕΙΣΙΜΟ"),
        ("PDF OK", "fr", "fenêtre", "Fenêtre"),
    ],
)
def test_an_uppercase_source_of_three_words_makes_the_target_uppercase(source, language, word, expected):
    assert recase(source, [(f"‹{word}›", 0)], language) == expected


@pytest.mark.parametrize("example", ["the ‹battery›", "‹Battery› low"])
def test_a_phrase_gets_no_initial_capital(example):
    assert recase("Batería", [(example, 0)], "en", is_sentence=False) == "battery"


def test_a_token_that_keeps_its_case_is_unchanged():
    assert recase("Uno dos", [("a ‹git›", 0), ("‹Log›", 1)], "en", keeps_case=True) == "git Log"
