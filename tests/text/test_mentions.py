"""Tests of the reader and the writer of values. The cases are model-written."""

from decimal import Decimal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from matchlight.text.mention_writer import format_like
from matchlight.text.mentions import read_mentions
from matchlight.text.tokens import tokenize


@pytest.mark.parametrize(
    ("language", "text", "expected"),
    [
        ("en", "Pay $2.5 million by 3 May", [("2.5 million", "2500000"), ("3", "3"), ("May", "5")]),
        ("en", "You may add twenty-one or 1 1/2", [("twenty-one", "21"), ("1 1/2", "1.5")]),
        ("en", "The 22nd of Louis XIV", [("22nd", "22"), ("XIV", "14")]),
        ("es", "Hay 3 mil millones", [("3 mil millones", "3e9")]),
        ("de", "Bitte dreimal am Freitag", [("dreimal", "3"), ("Freitag", "5")]),
        ("ru", "Около 12 тыс. в июне", [("12 тыс", "12000"), ("июне", "6")]),
        ("ko", "약 3만 5천원입니다", [("3만 5천", "35000")]),
        ("ja", "約1億2000万と三百十", [("1億2000万", "120e6"), ("三百十", "310")]),
        ("zh", "见二〇二四年", [("二〇二四", "2024")]),
        ("eu", "three 7", [("7", "7")]),
    ],
)
def test_read_mentions(language, text, expected):
    mentions = read_mentions(tokenize(text), language)
    assert [(text[slice(*mention.span)], mention.value) for mention in mentions] == [
        (span_text, Decimal(value)) for span_text, value in expected
    ]


@given(
    st.integers(1, 10**11),
    st.sampled_from(
        [
            ("ko", "3만 5천"),
            ("ja", "12万5000"),
            ("zh", "1.2亿"),
            ("zh", "1亿2000万"),
            ("ru", "12 тыс"),
            ("es", "2 mil millones"),
            ("de", "2 Millionen"),
            ("en", "1,250.5 million"),
            ("fr", "12 500"),
        ]
    ),
    st.integers(0, 6),
)
@settings(derandomize=True, max_examples=300, deadline=None)
def test_a_value_that_is_written_like_an_example_is_read_back(number, example, zero_count):
    (language, text), value = example, Decimal(round(number, -zero_count) or number)
    [mention] = read_mentions(tokenize(text), language)
    written = format_like(value, mention, text, language)
    assert [mention.value for mention in read_mentions(tokenize(written), language)] == [value]
