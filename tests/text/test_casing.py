import pytest

from matchlight.text import casing


@pytest.mark.parametrize(
    ("language", "lowercase", "capitalised"),
    [("en", "iron", "Iron"), ("nl", "ijzer", "IJzer"), ("tr", "izin", "İzin"), ("tr", "ışık", "Işık")],
)
def test_an_initial_capital_is_added_and_removed_by_the_language(language, lowercase, capitalised):
    assert casing.capitalise(lowercase, language) == capitalised
    assert casing.lowercase_initial(capitalised, language) == lowercase
    assert casing.fold_case(capitalised, language) == lowercase


@pytest.mark.parametrize("word", ["PDF", "OmegaT", "IJZER"])
def test_a_word_with_inner_capitals_keeps_them(word):
    assert casing.lowercase_initial(word, "nl") == word


@pytest.mark.parametrize(
    ("first", "second"),
    [("Işık", "ışık"), ("DIŞ", "dış"), ("KAPI", "Kapı"), ("İZİN", "izin"), ("ŞI", "şi"), ("PRINT", "print")],
)
def test_a_word_folds_alike_in_any_case_without_its_language(first, second):
    assert casing.fold_word(first) == casing.fold_word(second)


@pytest.mark.parametrize(("first", "second"), [("sınır", "sinir"), ("kır", "kir"), ("DIŞ", "DİŞ"), ("Ilık", "ilik")])
def test_turkish_minimal_pairs_stay_distinct(first, second):
    assert casing.fold_word(first) != casing.fold_word(second)
