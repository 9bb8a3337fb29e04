from functools import cache

import pytest
from tests.memories import create_example_memory

from matchlight.memory.memory import Memory
from matchlight.qa.terms.term_base import SurfaceForm, _is_on_word_boundaries, build_term_base
from matchlight.qa.terms.word_roles import build_function_words
from matchlight.text.encoding import encode
from matchlight.text.languages import LanguagePair
from matchlight.text.tokens import tokenize

# Model-written.
TEMPLATES = {
    "Check the {} before the ride.": "Vérifiez le {} avant le trajet.",
    "The shop sells the {}.": "Le magasin vend le {}.",
    "Clean the {} with the cloth.": "Nettoyez le {} avec le chiffon.",
    "This is for the {}.": "Ceci est pour le {}.",
}
PLURAL_TEMPLATES = {"Check the {}.": "Vérifiez les {}.", "The shop sells the {}.": "Le magasin vend les {}."}
NOUNS = {
    "brake lever": "levier de frein",
    "brake": "frein",
    "lever": "levier",
    "tyre": "pneu",
    "frame": "cadre",
    "new frame": "nouveau cadre",
    "new tyre": "nouveau pneu",
    "result": "résultat",
}


@cache
def build_snapshot():
    units = [
        (template.format(noun), TEMPLATES[template].format(NOUNS[noun])) for template in TEMPLATES for noun in NOUNS
    ]
    plurals = {"tyres": "pneus", "frames": "cadres", "levers": "leviers"}
    units += [
        (template.format(noun), target_template.format(plurals[noun]))
        for template, target_template in PLURAL_TEMPLATES.items()
        for noun in plurals
    ]
    return Memory.learn([*units, *NOUNS.items()]).snapshot


def list_term_pairs(source="en", target="fr"):
    return [(term.source, term.target) for term in build_term_base(build_snapshot(), LanguagePair(source, target), 2)]


@pytest.mark.parametrize("target", ["fr", "oc"])
def test_no_term_starts_or_ends_with_a_function_word_even_in_a_language_without_a_list(target):
    pairs = list_term_pairs("en", target)
    assert {("brake lever", "levier de frein"), ("tyre", "pneu")} <= set(pairs)
    boundary_words = {text.lower().split()[index] for pair in pairs for text in pair for index in (0, -1)}
    assert not boundary_words & {"the", "for", "with", "before", "this", "le", "les", "de", "pour", "avec", "avant"}


def test_domain_terms_rank_above_general_phrases():
    sources = [source for source, _ in list_term_pairs()]
    assert sources[0] == "brake lever"
    assert sources.index("tyre") < min(sources.index("result"), sources.index("new tyre"))


def test_inflections_merge_into_shortest_form_with_total_frequency():
    [term] = [
        term
        for term in build_term_base(build_snapshot(), LanguagePair("en", "fr"), 2)
        if term.source.startswith("tyre")
    ]
    assert (term.source, term.target, term.frequency) == ("tyre", "pneu", 12)


@pytest.mark.parametrize(
    ("language", "first", "second", "same"),
    [
        ("es", "reacción adversa", "reacciones adversas", True),
        ("de", "regulärer Ausdruck", "regulären Ausdrücken", True),
        ("fi", "tiedosto", "tiedostossa", True),
        ("ar", "ملف", "الملف", True),
        ("en", "plan", "plant", False),
        ("en", "text box", "text", False),
    ],
)
def test_inflections_are_distinguished_from_other_words(language, first, second, same):
    first, second = SurfaceForm.from_text(first, language), SurfaceForm.from_text(second, language)
    assert (first.key == second.key and first.is_form_of(second)) == same


@pytest.mark.parametrize(
    ("text", "firsts", "lasts"),
    [
        ("définit l'article", "définit article", "définit article"),
        ("aujourd'hui", "aujourd", "hui"),
        ("un porte-clés - neuf", "porte neuf", "clés neuf"),
    ],
)
def test_a_term_never_ends_inside_a_word(text, firsts, lasts):
    side = encode([text])
    roles = build_function_words(side, side, LanguagePair("fr", "fr"))[0].compute_roles(side)
    for mask, expected in ((roles.can_start, firsts), (roles.can_end, lasts)):
        assert [word for word, is_set in zip(tokenize(text).words, mask, strict=True) if is_set] == expected.split()


def test_span_inside_chinese_word_is_rejected():
    assert _is_on_word_boundaries("打开文件失败", (2, 4))
    assert not _is_on_word_boundaries("打开文件失败", (1, 4))


def test_an_empty_memory_has_no_terms_and_unknown_languages_have_some():
    assert build_term_base(Memory().snapshot, LanguagePair("es", "en")) == []
    terms = build_term_base(create_example_memory().snapshot, LanguagePair("und", "und"))
    assert ("batería", "battery") in [(term.source, term.target) for term in terms]
