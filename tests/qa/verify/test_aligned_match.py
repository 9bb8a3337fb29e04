"""Table tests of the comparison of a match's source with the new source. The cases are model-written."""

import pytest
from tests.qa.verify.helpers import build_match, get_tokens


@pytest.mark.parametrize(
    ("old_source", "new_source", "expected"),
    [
        ("open the red door", "open the red door", [0, 1, 2, 3]),
        ("open the red door", "open the door", [0, 1, -1, 2]),
        ("abra la puerta", "abra ya la puerta", [0, 2, 3]),
        ("warte 5 Minuten", "warte 12 Minuten", [0, 1, 2]),
        ("demain il part vite", "il part vite demain", [3, 0, 1, 2]),
        ("打开文件", "关闭文件", [-1, -1, 2, 3]),
    ],
)
def test_old_to_new(old_source, new_source, expected):
    assert build_match("und-und", old_source, "x", new_source).old_to_new == expected


@pytest.mark.parametrize(
    ("language", "old_source", "new_source", "expected"),
    [
        ("en", "pick a colour", "pick a color", False),
        ("en", "send an e-mail", "send an email", False),
        ("en", "close the door.", "close the door!", False),
        ("es", "abra la ventana", "abra la ventanas", True),
        ("fr", "un évènement rare", "un événement rare", False),
        ("en", "treat hypotension", "treat hypertension", True),
        ("en", "it is active", "it is inactive", True),
        ("en", "yours or mine", "yours our mine", True),
        ("de", "warte 5 Minuten", "warte 12 Minuten", True),
        ("ru", "откройте дверь", "откройте красную дверь", True),
    ],
)
def test_is_meaningful(language, old_source, new_source, expected):
    match = build_match(f"{language}-und", old_source, "x", new_source)
    assert [match.is_meaningful(difference) for difference in match.differences] == [expected]


@pytest.mark.parametrize(("old_index", "expected"), [(0, []), (1, ["rojo"]), (2, ["coche"]), (3, ["se", "para"])])
def test_get_linked_targets(old_index, expected):
    match = build_match(
        "en-es", "the red car stops", "el coche rojo se para", "", "red=rojo car=coche stops=se stops=para"
    )
    assert get_tokens(match.target, match.get_linked_targets(old_index)) == expected
