from decimal import Decimal

import pytest
from babel.numbers import format_decimal
from hypothesis import given
from hypothesis import strategies as st

from matchlight.text import casing
from matchlight.text.languages import LanguagePair
from matchlight.text.tokens import tokenize
from matchlight.text.values import format_by_convention, format_by_example, parse_value, scale_by_example

LOCALES = st.sampled_from(["en", "de", "fr", "es", "ru", "pt", "ja", "tr", "de-CH"])


@given(st.decimals(-(10**9), 10**9, places=3), LOCALES, LOCALES)
def test_a_quantity_keeps_its_value_between_any_two_locales(value, source, target):
    # Babel misplaces the group separators of de-CH.
    token = format_decimal(value, "#,##0.###", locale="en" if source == "de-CH" else source)
    token = token.replace(",", "’") if source == "de-CH" else token
    assert len(tokenize(token)) == 1
    reparsed = parse_value(format_by_convention(token, LanguagePair(source, target)), target)
    assert reparsed.magnitude * (-1 if reparsed.is_negative else 1) == Decimal(value)


@pytest.mark.parametrize(
    ("pair", "token", "example_source", "example_target", "expected"),
    [
        ("en-fr", "12,500", "1,200", "1 200", "12 500"),
        ("en-es", "7.25", "2.5", "2.5", "7.25"),
        ("en-es", "1.125", "2.5", "2.5", None),
        ("en-de", "5:30 PM", "3:30 PM", "15:30", "17:30"),
        ("en-de", "5:30 PM", "9:30 AM", "9:30", None),
        ("de-en", "9:15", "15:30", "3:30 pm", "9:15 am"),
        ("en-de", "04/07/2024", "11/25/2023", "25.11.2023", "07.04.2024"),
        ("en-de", "04/07/2024", "25/11/2023", "25.11.2023", "04.07.2024"),
        ("en-ar", "12", "3", "٣", "١٢"),
    ],
)
def test_format_by_example(pair, token, example_source, example_target, expected):
    assert format_by_example(token, example_source, example_target, LanguagePair(*pair.split("-"))) == expected


def test_scale_by_example_accepts_only_a_power_of_ten():
    languages = LanguagePair("en", "ja")
    assert scale_by_example("3.5", "2", "200", languages) == "350"
    assert scale_by_example("20", "12", "30", languages) is None


def test_case_conversion_is_language_specific():
    assert casing.to_upper("filtreleri", "tr") == "FİLTRELERİ" and casing.to_lower("AYARLARI", "tr") == "ayarları"
    assert casing.to_upper("ρυθμίσεις", "el") == "ΡΥΘΜΙΣΕΙΣ"
    assert casing.capitalise("ijs", "nl") == "IJs"
