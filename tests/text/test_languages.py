import pytest
from hypothesis import given
from hypothesis import strategies as st

from matchlight.text.languages import LanguagePair, find_language_pair, get_primary_language, normalise_code


@pytest.mark.parametrize(
    ("code", "normalised", "language"),
    [
        ("EN-GB", "en-GB", "en"),
        ("pt_BR", "pt-BR", "pt"),
        ("ES-01", "es-01", "es"),
        (" zh-hant-tw ", "zh-Hant-TW", "zh"),
        ("ENG", "eng", "en"),
        ("IW-IL", "he-IL", "he"),
    ],
)
def test_codes_are_normalised(code, normalised, language):
    assert (normalise_code(code), get_primary_language(code)) == (normalised, language)


@pytest.mark.parametrize(
    ("codes", "requested", "expected_indices"),
    [
        ("en pt pt-PT PT_br", "en pt-BR", (0, 3)),
        ("en pt-PT pt", "en pt-BR", (0, 2)),
        ("pt-PT pt-AO en-US", "en pt-BR", (2, 0)),
        ("en zh-Hant zh-Hans", "en zh-CN", (0, 2)),
        ("en-GB en-US", "en-US en-GB", (1, 0)),
        ("en-GB en", "en-US en-GB", (1, 0)),
        ("en-US fr", "en-US en-GB", None),
        ("en zh zh-HK", "en zh-TW", (0, 2)),
        ("en zh-Hant zh-Hans", "en zh", (0, 2)),
        ("en sr-Latn sr-Cyrl", "en sr-RS", (0, 2)),
        ("eng spa", "es-MX en", (1, 0)),
        ("en es-01", "en es", (0, 1)),
        ("en zh-Hant", "en zh-CN", None),
        ("en zh-TW", "en zh-Hans", None),
        ("en zh-CHT", "en zh-HK", (0, 1)),
        ("en sr-Cyrl-RS", "en sr-Latn", None),
        ("en sr@latin", "en sr-Latn-RS", (0, 1)),
        ("en no-NO", "en nb", (0, 1)),
        ("en nn nob", "en no", (0, 2)),
        ("en no", "en nn", None),
        ("en est", "en es", None),
    ],
)
def test_the_nearest_locale_is_chosen(codes, requested, expected_indices):
    assert find_language_pair(codes.split(), LanguagePair(*requested.split())) == expected_indices


@given(st.text("abinwZ019-_"))
def test_normalisation_is_idempotent(code):
    assert normalise_code(normalise_code(code)) == normalise_code(code)
