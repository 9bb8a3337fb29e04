"""Table tests of glossary cells that list alternatives. The cases are model-written."""

import pytest

from matchlight.providers.term_alternatives import expand_alternatives


@pytest.mark.parametrize(
    ("source", "target", "expected"),
    [
        ("close", "cerrar / clausurar", ["cerrar", "clausurar"]),
        ("close", "cerrar/clausurar", ["cerrar", "clausurar"]),
        ("close", "cerrar, clausurar", ["cerrar", "clausurar"]),
        ("delete", "删除、移除", ["删除", "移除"]),
        ("log in", "iniciar sesión; entrar | acceder", ["iniciar sesión", "entrar", "acceder"]),
        ("input/output", "entrada / salida", ["entrada / salida"]),
        ("read-write", "lectura/escritura", ["lectura/escritura"]),
        ("kph", "km/h", ["km/h"]),
        ("well", "bueno, en fin", ["bueno, en fin"]),
        ("driver", "conductor (coche / tren)", ["conductor (coche / tren)"]),
        ("slash", "/", ["/"]),
    ],
)
def test_target_cell_is_split_into_alternatives(source, target, expected):
    assert expand_alternatives(source, target) == [(source, translation) for translation in expected]


def test_parallel_lists_prefer_the_translation_at_the_same_index():
    pairs = expand_alternatives("begin / start", "empezar / comenzar")
    assert [target for source, target in pairs if source == "start"] == ["comenzar", "empezar"]
    assert [target for source, target in pairs if source == "begin"] == ["empezar", "comenzar"]
