"""Table tests of how a match's numbers and literals are carried over. The cases are model-written."""

import pytest
from tests.qa.verify.helpers import build_match, describe_faults, get_tokens

from matchlight.qa.verify.conversions import Conversions
from matchlight.text.tokens import tokenize


@pytest.mark.parametrize(
    ("pair", "old_source", "target", "new_source", "expected"),
    [
        ("en-de", "Add 1.5 litres", "1,5 Liter zugeben", "Add 2.25 litres", "2,25"),
        ("en-es", "Pay 12,000 euros", "Pague 12.000 euros", "Pay 345,000 euros", "345.000"),
        ("en-ar", "Page 12", "الصفحة ١٢", "Page 47", "٤٧"),
        ("en-de", "Due 12/31/2024", "Fällig am 31.12.2024", "Due 01/15/2025", "15.01.2025"),
        ("en-fr", "Version 2.5", "Version 2.5", "Version 3.10", "3.10"),
        ("en-it", "Cut 10 inches now", "Taglia 25,4 cm ora", "Cut 10 inches later", "25,4"),
        ("en-it", "Cut 10 inches", "Taglia 25,4 cm", "Cut 10 feet", None),
        ("en-nl", "Add 5 litres", "Voeg 5 liter toe", "Add water", None),
        ("en-es", "See a.org/en/x now", "Vea a.org/es/x ya", "See a.org/en/x later", "a.org/es/x"),
    ],
)
def test_render_atom(pair, old_source, target, new_source, expected):
    assert Conversions(build_match(pair, old_source, target, new_source)).render_atom(1) == expected


@pytest.mark.parametrize(
    ("pair", "old_source", "target", "new_source", "stale", "is_repairable"),
    [
        ("en-es", "Use 2 keys", "Use dos llaves", "Use 2 bolts", [], True),
        ("en-es", "Use 2 keys", "Use dos llaves", "Use 3 keys", ["dos"], True),
        ("en-de", "Heat to 350 °F", "Auf 180 °C erhitzen", "Heat to 400 °F", ["180"], False),
        ("en-fr", "On 07/14/2021", "Le 14 juillet 2021", "On 08/15/2022", ["14", "juillet", "2021"], True),
        ("en-fr", "On 07/14/21", "Le 14 juillet 21", "On 08/15/22", ["14", "21"], False),
    ],
)
def test_stale_tokens_and_repairability(pair, old_source, target, new_source, stale, is_repairable):
    match = build_match(pair, old_source, target, new_source)
    conversions = Conversions(match)
    assert get_tokens(match.target, conversions.find_stale_indices()) == stale
    assert conversions.is_repairable is is_repairable


@pytest.mark.parametrize(
    ("new_source", "hypothesis", "expected"),
    [
        ("Cut 10 inches off", "Taglia via 25,4 cm", []),
        ("Cut 10 inches off", "Taglia via 10 cm", [("number", "source", "10", "")]),
        ("Cut 12 inches", "Taglia 12 cm", [("number", "source", "12", "")]),
    ],
)
def test_converted_unit_needs_converted_value(new_source, hypothesis, expected):
    match, hypothesis = build_match("en-it", "Cut 10 inches", "Taglia 25,4 cm", new_source), tokenize(hypothesis)
    assert describe_faults(Conversions(match).find_faults(hypothesis), match.new_source, hypothesis) == expected
