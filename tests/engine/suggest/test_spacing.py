"""The separator between two tokens from different fragments. The texts are model-written.

A token is given as its example, with ‹ and › around it, and the position of the source token that it translates.
"""

import pytest
from tests.engine.suggest.output_tokens import read_token

from matchlight.engine.suggest.render.spacing import choose_separator
from matchlight.text.tokens import tokenize

NBSP = "\u00a0"
ENGLISH = ('Open it (now), and say "yes" twice: is it a follow-up? It is done. Stop.',) * 6
FRENCH = (f"Est-ce «{NBSP}vrai{NBSP}» ici{NBSP}? Voici{NBSP}: oui, merci.",) * 6
SPANISH = ("Dime, ¿es cierto? Sí.",) * 6
CHINESE = ("打开文件，然后（立即）关闭。完成",) * 6


def get_separator(source, left, right, corpus=(), left_fields=None, right_fields=None):
    left_token = read_token(*left, corpus, **left_fields or {})
    right_token = read_token(*right, corpus, **right_fields or {})
    return choose_separator(left_token, right_token, tokenize(source))


@pytest.mark.parametrize(
    ("left", "right", "expected"),
    [
        ("the ‹red›", "‹car› stops", " "),
        ("‹красный›", "‹автомобиль›", " "),
        ("‹سيارة›", "‹حمراء›", " "),
        ("‹빨간›", "‹자동차›", " "),
        ("‹12›", "‹Dateien›", " "),
        ("‹%s›", "‹fehlt›", " "),
        ("‹红›色", "汽‹车›", ""),
        ("赤‹い›", "‹車›", ""),
        ("‹รถ›", "‹แดง›", ""),
        ("‹12›", "‹个›", ""),
        ("打‹开›", "‹PDF›", ""),
    ],
)
def test_words_are_spaced_unless_their_script_has_no_spaces(left, right, expected):
    assert get_separator("one two", (left, 0), (right, 1)) == expected


@pytest.mark.parametrize(
    ("source", "left", "right", "corpus", "expected"),
    [
        ("uno, dos", ("‹one›", 0), ("yes‹,› no", 1), ENGLISH, ""),
        ("uno, dos", ("yes‹,› no", 1), ("‹two›", 2), ENGLISH, " "),
        ("uno (dos)", ("‹one›", 0), ("a ‹(›b)", 1), ENGLISH, " "),
        ("uno (dos)", ("a ‹(›b)", 1), ("‹two›", 2), ENGLISH, ""),
        ("uno (dos)", ("‹two›", 2), ("a (b‹)›", 3), ENGLISH, ""),
        (f"vrai{NBSP}?", ("‹true›", 0), ("Is it‹?›", 1), ENGLISH, ""),
        ("true?", ("‹vrai›", 0), (f"Oui{NBSP}‹?›", 1), FRENCH, NBSP),
        ("name: x", ("‹nom›", 0), (f"Voici{NBSP}‹:› oui", 1), FRENCH, NBSP),
        ('say "yes"', (f"dit ‹«›{NBSP}non", 1), ("‹oui›", 2), FRENCH, NBSP),
        ("so, ready?", ("Dime, ‹¿›es?", -1), ("‹listo›", 2), SPANISH, ""),
        ("one, two", ("好‹，›是", 1), ("‹二›", 2), CHINESE, ""),
        ("one (PDF)", ("好‹（›是）", 1), ("‹PDF›", 2), CHINESE, ""),
        ("Uno. Dos", ("Done‹.›", 1), ("‹Two›", 2), (), " "),
    ],
)
def test_a_mark_is_spaced_as_in_the_target_language(source, left, right, corpus, expected):
    assert get_separator(source, left, right, corpus) == expected


@pytest.mark.parametrize(
    ("left", "right", "expected"),
    [
        (("‹say›", 0), ('a ‹"›b" c', 1), " "),
        (('a ‹"›b" c', 1), ("‹yes›", 2), ""),
        (("‹yes›", 2), ('a "b‹"› c', 3), ""),
        (('a "b‹"› c', 3), ("‹now›", 4), " "),
    ],
)
def test_a_straight_quote_is_spaced_as_in_its_example(left, right, expected):
    assert get_separator('diga "sí" ahora', left, right, ENGLISH) == expected


@pytest.mark.parametrize(
    ("source", "left", "right", "expected"),
    [
        ("Pulse <b0>Modo</b0> ya", ("‹Press›", 0), ("‹<b0>›", 1), " "),
        ("Pulse <b0>Modo</b0> ya", ("‹<b0>›", 1), ("‹Mode›", 2), ""),
        ("Pulse <b0>Modo</b0> ya", ("‹Mode›", 2), ("‹</b0>›", 3), ""),
        ("Pulse <b0>Modo</b0> ya", ("‹</b0>›", 3), ("‹now›", 4), " "),
        ("<b0>Mode</b0> button", ("‹botón›", 3), ("‹<b0>›", 0), " "),
        ("botón <b0>Modo</b0>", ("‹</b0>›", 3), ("‹button›", 0), " "),
        ("uno<x1/>dos", ("‹one›", 0), ("‹<x1/>›", 1), ""),
        ("Press <b0>Mode</b0>", ("‹按›", 0), ("‹<b0>›", 1), ""),
    ],
)
def test_a_tag_is_spaced_as_in_the_source_or_else_on_its_outer_side(source, left, right, expected):
    assert get_separator(source, left, right) == expected


@pytest.mark.parametrize(
    ("source", "left", "right", "expected"),
    [
        ("uno - dos", ("‹one›", 0), ("follow‹-›up", 1), " "),
        ("uno - dos", ("follow‹-›up", 1), ("‹two›", 2), " "),
        ("uno-dos", ("‹one›", 0), ("follow‹-›up", 1), ""),
        ("one - two", ("‹一›", 0), ("follow‹-›up", 1), ""),
        ("- battery", ("follow‹-›up", 0), ("‹电›池", 1), " "),
        ("•\tbatería", ("‹•›", 0), ("‹battery›", 1), "\t"),
        ("uno\\ndos", ("‹one›", 0), ("a ‹\\n› b", 1), ""),
        ("uno \\n dos", ("a‹\\n›b", 1), ("‹two›", 2), " "),
    ],
)
def test_dashes_bullets_and_escaped_line_breaks_follow_the_source(source, left, right, expected):
    assert get_separator(source, left, right, ENGLISH) == expected


@pytest.mark.parametrize(
    ("source", "left", "right", "expected"),
    [("Alfa  Beta", "‹Alfa›", "‹Beta›", "  "), (f"12{NBSP}kg", "‹12›", "‹kg›", NBSP), ("a§b", "‹a›", "‹§›", "")],
)
def test_adjacent_copies_keep_the_sources_whitespace(source, left, right, expected):
    copied = {"is_copy": True}
    assert get_separator(source, (left, 0), (right, 1), ENGLISH, copied, copied) == expected


@pytest.mark.parametrize(("is_from_run", "expected"), [(True, NBSP), (False, "")])
def test_a_mark_from_the_match_keeps_its_space_against_the_memory(is_from_run, expected):
    right = (f"Oui{NBSP}‹?›", 1)
    assert get_separator("true?", ("‹vrai›", 0), right, ENGLISH, right_fields={"is_from_run": is_from_run}) == expected


@pytest.mark.parametrize(("is_literal", "expected"), [(True, " "), (False, "")])
def test_a_literal_that_starts_with_a_mark_keeps_the_sources_space(is_literal, expected):
    right_fields = {"is_copy": True, "is_literal": is_literal}
    assert get_separator("abra . ya", ("‹open›", 0), ("‹.›", 1), ENGLISH, right_fields=right_fields) == expected
