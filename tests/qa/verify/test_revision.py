"""Table tests of `Revision` and each of its rules. The cases are model-written."""

import pytest
from tests.qa.verify.helpers import build_match, get_span_texts, get_tokens, parse_languages

from matchlight.providers.glossaries import Glossaries
from matchlight.qa.verify.copy_revision import CopyRule
from matchlight.qa.verify.order_revision import OrderRule
from matchlight.qa.verify.polarity_revision import AntonymRule, NegationRule
from matchlight.qa.verify.revision import Revision
from matchlight.qa.verify.term_revision import GlossaryRule
from matchlight.qa.verify.tuning import MIN_CLOSE_MATCH_SCORE
from matchlight.text.tokens import tokenize


def find_fault_kinds(rule, hypothesis):
    return [fault.kind for fault in rule.find_faults(tokenize(hypothesis))]


@pytest.mark.parametrize(
    ("rule_class", "texts", "stale", "correct", "incorrect", "kind"),
    [
        (
            NegationRule,
            ("en-de", "It is not ready", "Es ist nicht bereit", "It is ready"),
            ["nicht"],
            "Es ist bereit",
            "Es ist nicht bereit",
            "negation",
        ),
        (
            NegationRule,
            ("en-fr", "It is not ready", "Il n'est pas prêt", "It is ready"),
            ["n", "'", "pas"],
            "Il est prêt",
            "Il n est prêt",
            "negation",
        ),
        (
            NegationRule,
            ("en-es", "It is ready", "Está listo", "It is not ready"),
            [],
            "No está listo",
            "Está listo",
            "negation",
        ),
        (
            NegationRule,
            ("en-de", "The name is invalid", "Der Name ist ungültig", "The name is valid"),
            ["ungültig"],
            "Der Name ist gültig",
            "Der Name ist ungültig",
            "negation",
        ),
        (
            AntonymRule,
            ("en-es", "Salt and sugar", "Sal y azúcar", "Salt or sugar"),
            ["y"],
            "Sal o azúcar",
            "Sal y azúcar",
            "difference",
        ),
        (
            AntonymRule,
            ("de-fr", "Salz oder Zucker", "Sel ou sucre", "Salz und Zucker"),
            ["ou"],
            "Sel et sucre",
            "Sel, sucre",
            "difference",
        ),
        (
            AntonymRule,
            ("en-de", "Age < 12", "Alter < 12", "Age > 12"),
            ["<"],
            "Alter > 12",
            "Alter < 12",
            "difference",
        ),
        (
            CopyRule,
            ("en-es", "Usage: ls [file]", "Uso: ls [file]", "Usage: ls [path]"),
            ["file"],
            "Uso: ls [path]",
            "Uso: ls [ruta]",
            "literal",
        ),
        (
            CopyRule,
            ("en-ru", "Output is 5 mW", "Мощность 5 mW", "Output is 5 MW"),
            ["mW"],
            "Мощность 5 MW",
            "Мощность 5 mW",
            "literal",
        ),
        (
            OrderRule,
            ("en-it", "Ana calls Luis", "Ana chiama Luis", "Luis calls Ana"),
            ["Ana", "Luis"],
            "Luis chiama Ana",
            "Ana chiama Luis",
            "difference",
        ),
        (
            OrderRule,
            ("en-de", "Pour oil into water", "Öl in Wasser gießen", "Pour water into oil", "oil=öl water=wasser"),
            ["Öl", "Wasser"],
            "Wasser in Öl gießen",
            "Öl in Wasser gießen",
            "difference",
        ),
        (
            OrderRule,
            ("en-es", "<b0>Open</b0> it now", "<b0>Ábralo</b0> ya", "<b0>Open it now</b0>", "open=ábralo now=ya"),
            [],
            "<b0>Ábralo ya</b0>",
            "<b0>Ábralo</b0> ya",
            "difference",
        ),
    ],
)
def test_rule_finds_stale_tokens_and_faults(rule_class, texts, stale, correct, incorrect, kind):
    match = build_match(*texts)
    rule = rule_class(match)
    assert get_tokens(match.target, rule.find_stale_indices()) == stale
    assert find_fault_kinds(rule, correct) == []
    assert find_fault_kinds(rule, incorrect) == [kind]


@pytest.mark.parametrize(
    ("texts", "expected"),
    [
        (("en-es", "Usage: ls [file]", "Uso: ls [file]", "Usage: ls [path]"), ["[path]"]),
        (("en-es", "Usage: ls [file]", "Uso: ls [archivo]", "Usage: ls [path]"), []),
        (("en-de", "Wait 5 days", "5 Tage warten", "Wait 5-10 days"), ["5-10"]),
        (("en-fr", "Visit Paris", "Visitez Paris", "Visit London"), []),
    ],
)
def test_literal_spans(texts, expected):
    match = build_match(*texts)
    assert get_span_texts(match.new_source, Revision(match, 0.8).literal_spans) == expected
    assert Revision(match, MIN_CLOSE_MATCH_SCORE - 0.01).literal_spans == []


@pytest.mark.parametrize(
    ("texts", "expected"),
    [
        (("en-ja", "&Open file", "ファイルを開く(&O)", "&Open window"), []),
        (("en-ja", "&Open file", "ファイルを開く(&O)", "Open &file"), ["O"]),
        (("en-zh", "&Open file", "打开文件(&O)", "Open file"), ["(", "&", "O", ")"]),
    ],
)
def test_stale_access_key(texts, expected):
    match = build_match(*texts)
    assert get_tokens(match.target, Revision(match, 0.8).stale_indices) == expected


@pytest.mark.parametrize(
    ("texts", "hypothesis", "expected"),
    [
        (("en-es", "Open the door", "Abra la puerta", "Open the box"), "Abra la caja", []),
        (("en-es", "Open the door", "Abra la puerta", "Open the box"), "Abra la puerta", ["difference"]),
        (("en-es", "Pick a colour", "Elija un color", "Pick a color"), "Elija un color", []),
        (("en-de", "Wait 24 hours here", "Hier einen Tag warten", "Wait 24 hours there"), "Dort einen Tag warten", []),
        (("en-de", "Wait 24 hours", "Einen Tag warten", "Wait 36 hours"), "Einen Tag warten", ["number"]),
        (("en-it", "Cut 10 inches here", "Taglia 25,4 cm qui", "Cut 10 inches there"), "Taglia 25,4 cm lì", []),
    ],
)
def test_hypothesis_inherits_faults_only_for_unchanged_tokens(texts, hypothesis, expected):
    assert find_fault_kinds(Revision(build_match(*texts), 0.8), hypothesis) == expected


@pytest.mark.parametrize(
    ("target", "new_source", "stale", "unedited_faults"),
    [
        ("Nettoyez la selle", "Check the saddle", [], []),
        ("Nettoyez la selle", "Clean the brake", ["selle"], ["difference"]),
        ("Nettoyez la banquette", "Check the saddle", ["banquette"], []),
    ],
)
def test_glossary_rule(tmp_path, target, new_source, stale, unedited_faults):
    path = tmp_path / "terms.txt"
    path.write_text("saddle\tselle\n", encoding="utf-8")
    glossaries = Glossaries([path], parse_languages("en-fr"))
    match = build_match("en-fr", "Clean the saddle", target, new_source, f"saddle={target.split()[-1]}", glossaries)
    rule = GlossaryRule(match, glossaries)
    assert get_tokens(match.target, rule.find_stale_indices()) == stale
    assert find_fault_kinds(rule, target) == unedited_faults
