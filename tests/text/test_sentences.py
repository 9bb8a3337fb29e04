import pytest
from hypothesis import given
from hypothesis import strategies as st

from matchlight.text.languages import LanguagePair
from matchlight.text.sentences import split_sentence_pairs, split_sentences


@pytest.mark.parametrize(
    ("language", "text"),
    [
        ("en", "Stop. |Is it hot? |Wait!"),
        ("en-GB", "Ask Mr. Smith or J. Doe, e.g. by mail. |It costs 2.5 euros."),
        ("en", "A line that was\nwrapped. |<b0>Next</b0> one<br1/>|and last."),
        ("es", "Pare. |¿Está caliente? |Espere... y siga."),
        ("es", "Conecte la red. |Hable con la Sra. Ruiz, de la ed. Norte."),
        ("en", "Open the app. |See pp. Five to nine."),
        ("de", "Das gilt z. B. heute. |Ja."),
        ("ja", "止まれ。|「熱い。」と言った。"),
        ("en", "😀 Yes. |No."),
    ],
)
def test_sentence_boundaries(language, text):
    assert split_sentences(text.replace("|", ""), language) == [part.strip() for part in text.split("|")]


def test_a_pair_is_split_only_if_sentence_counts_are_equal():
    languages = LanguagePair("es", "en")
    assert split_sentence_pairs("Pare. Mire.", "Stop. Look.", languages) == [("Pare.", "Stop."), ("Mire.", "Look.")]
    assert split_sentence_pairs("Pare. Mire.", "Stop and look.", languages) == [("Pare. Mire.", "Stop and look.")]


@given(st.lists(st.sampled_from([*"aB .?。\n😀\ud800", "Word", "<br0/>"])).map("".join), st.text(max_size=4))
def test_no_text_is_lost(text, language):
    assert "".join("".join(split_sentences(text, language)).split()) == "".join(text.split())


@pytest.mark.parametrize(
    ("language", "expected"),
    [
        ("hi", ["ढक्कन खोलें।", "पानी डालें।"]),
        ("ur", ["ڈھکن کھولیں۔", "پانی ڈالیں۔"]),
        ("ar", ["هل الضوء أخضر؟", "أضف الماء."]),
        ("hy", ["Բացեք կափարիչը։", "Ավելացրեք ջուր։"]),
        ("am", ["ክዳኑን ይክፈቱ።", "ውሃ ይጨምሩ።"]),
    ],
)
def test_the_terminators_of_other_scripts_end_sentences(language, expected):
    assert split_sentences(" ".join(expected), language) == expected
