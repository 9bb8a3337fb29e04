import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from matchlight.text.encoding import BatchEncoder, encode

FRAGMENTS = [
    *" " * 12,
    *"a.-+–`{}/<>%@:,$&\\15\n\t\xa0\u200b\u200f\u0301\ufeff字éİﬁßЖقـ)",
    *[
        "000",
        "12:30",
        "pm",
        "p.",
        "m.",
        "am",
        "Montag",
        "<br",
        "/>",
        "{{",
        "}}",
        "{n, plural,",
        "one {",
        "www.",
        "mailto",
        "Word",
        "ภาษาไทย",
    ],
]


@pytest.mark.slow
@settings(max_examples=1500)
@given(st.lists(st.lists(st.sampled_from(FRAGMENTS), max_size=12).map("".join), max_size=4))
def test_batch_encoder_matches_encode(texts):
    actual, expected = BatchEncoder().encode(texts), encode(texts)
    assert (actual.starts.tolist(), actual.items.tolist()) == (expected.starts.tolist(), expected.items.tolist())
