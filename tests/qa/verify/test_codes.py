"""Table tests of the rules for tags, placeholders and literals. The cases are model-written."""

import pytest
from tests.qa.verify.helpers import get_tokens

from matchlight.memory.memory import Memory
from matchlight.qa.verify.codes import count_unpaired_brackets, find_code_faults, find_verbatim, is_literal
from matchlight.qa.verify.faults import Fault
from matchlight.text.tokens import tokenize


@pytest.mark.parametrize(
    ("source", "target", "expected"),
    [
        ("Copy %s to %d", "Nach %2$d kopieren: %1$s", []),
        ("Press <b0>Save</b0>", "<b0>保存</b0>を押す", []),
        ("Open /etc/hosts", "Avaa /etc/hosts-tiedosto", []),
        ("Copy %s", "Copiar", [Fault("code", "source", 1, 2)]),
        ("Copy %s", "Copiar %d", [Fault("code", "target", 1, 2, "%s")]),
        ("Copy %s", "Copiar %s %s", [Fault("code", "target", 2, 3)]),
        ("Hello {name}", "Bonjour {nom}", [Fault("code", "target", 1, 2, "{name}")]),
        ("Use --force", "Используйте --forse", [Fault("literal", "target", 1, 2, "--force")]),
        ("Read a.txt", "Lies %s", [Fault("code", "target", 1, 2), Fault("literal", "source", 1, 2)]),
        ("<b0>a</b0> <i1>b</i1>", "<b0>a <i1></b0>b</i1>", [Fault("structure", "target", 0, 1)]),
        ("<b0>Save</b0> it", "Guárdelo <b0></b0>", [Fault("structure", "target", 1, 3)]),
    ],
)
def test_find_code_faults(source, target, expected):
    assert find_code_faults(tokenize(source), tokenize(target)) == expected


@pytest.mark.parametrize(
    ("text", "segment", "expected"),
    [
        ("a.txt", "Öffne a.txt jetzt.", ["a.txt"]),
        ("[file]", "Uso: ls [file]", ["[", "file", "]"]),
        ("mW", "出力は5 mWです", ["mW"]),
        ("a.txt", "Öffne data.txt jetzt.", []),
        ("example.org", "Voir example.org/aide", []),
        ("mW", "5 MW", []),
    ],
)
def test_find_verbatim(text, segment, expected):
    segment = tokenize(segment)
    assert get_tokens(segment, find_verbatim(text, segment)) == expected


@pytest.mark.parametrize(
    ("token", "expected"),
    [
        ("https://example.org/a", True),
        ("user@example.org", True),
        ("/usr/bin/env", True),
        ("--verbose", True),
        ("%s", False),
        ("<b0>", False),
        ("Straße", False),
    ],
)
def test_is_literal(token, expected):
    assert is_literal(token) is expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [("a (b) [c]", 0), ("（注)", 0), ("»Wort«", 0), ("a (b", 1), ("「はい", 1), ("(« oui ]", 3)],
)
def test_count_unpaired_brackets(text, expected):
    assert count_unpaired_brackets(text) == expected


def list_faults(source, target, language="de", snapshot=None):
    segments = {"source": tokenize(source), "target": tokenize(target)}
    return [
        (segments[fault.side].get_text(fault.start, fault.end), fault.expected)
        for fault in find_code_faults(*segments.values(), language, snapshot)
    ]


@pytest.mark.parametrize(
    ("source", "target"),
    [
        ("Due %A, %B %d, %Y", "Fällig am %A, %e. %B %Y"),
        ("%a %b %e %I:%M:%S %p %Y", "%a %d.%m.%Y %T"),
        ("{count}% full", "%{count} dolu"),
        ("Pay ${price}", "{price} $ zahlen"),
        ('<a href="%s">%d</a>', '%2$d <a href="%1$s">hier</a>'),
        ("One<BR />two", "Eins<br>zwei"),
        ("{} likes {:d}", "{1:d} gefällt {0}"),
        ("Hi {{ name }}", "Hallo {{name}}"),
        ('<a href="/x" title="Help">Go</a>', "<a title='Hilfe' href='/x'>Los</a>"),
        ('[Go](#top "Up")', '[Los](#top "Hoch")'),
        (":doc:`intro`", ":doc:`Einführung <intro>`"),
        ("`Terms`_", "`Bedingungen <Terms_>`_"),
        (r"\section{Pumps} \ref{a}", r"\section{Pumpen} \ref{a}"),
        ("It is *hot*", "Es ist heiß"),
        ("Tap Print", "Auf **Drucken** tippen"),
        ("Salt &amp; pepper", "Salz und Pfeffer"),
        ("Value: one", "Valeur :un"),
    ],
)
def test_a_localised_code_is_no_fault(source, target):
    assert list_faults(source, target) == []


@pytest.mark.parametrize(
    ("source", "target", "expected"),
    [
        ("Due %B %d, %Y", "Fällig am %d. %B", [("%d. %B", "%B %d, %Y")]),
        ("%s has %d", "%d hat %s", [("%d", "%2$d"), ("%s", "%1$s")]),
        ("%s has %d", "%1$d hat %2$s", [("%1$d", "%2$d"), ("%2$s", "%1$s")]),
        ('<a href="%s">%d</a>', '%d <a href="%s">hier</a>', [("%d", "%2$d"), ('<a href="%s">', "")]),
        ("Tap **Print**", "Auf ** Drucken** tippen", [("*", "")]),
        ("Tap **Print**", "Auf Drucken tippen", [("**", "")]),
        ("Set ``size``", "Setze `size``", [("`", "")]),
        ("[Go](#top)", "[Los](#oben)", [("](#oben)", "](#top)")]),
        ("[Go](#top)", "[Los] (#top)", [("](#top)", "")]),
        (":kbd:`Tab`", ":taste:`Tab`", [(":taste:`Tab`", ":kbd:`Tab`")]),
        (r"\emph{hot}", r"\emph{heiß", [("}", "")]),
        (r"See \ref{pump}", r"Siehe \ref{pumpe}", [(r"\ref{pumpe}", r"\ref{pump}")]),
        ("Call C<sort>", "Rufe C<sortiere> auf", [("C<sortiere>", "C<sort>")]),
        ("[u]Hot[/u]", "[/u]Heiß[u]", [("[/u]", "")]),
        ("**a <i0>b</i0>**", "**a <i0>b** c</i0>", [("**", "")]),
        ('<span class="a">Hot</span>', '<span class="b">Heiß</span>', [('<span class="b">', '<span class="a">')]),
        ("Hi :name", "Hallo :benutzer", [(":benutzer", ":name")]),
        ("A &amp; B", "A & amp; B", [("& amp;", "&amp;")]),
    ],
)
def test_broken_markup_is_a_fault(source, target, expected):
    assert list_faults(source, target) == expected


@pytest.mark.parametrize(
    ("language", "target", "is_valid"),
    [
        ("zh", "{n} 天", True),
        ("zh", "几天", False),
        ("zh", "{n, plural, other {# 天}}", True),
        ("de", "{n} Tage", False),
        ("es", "{n, plural, one {# día} other {# días}}", True),
        ("pl", "{n, plural, one {# dzień} other {# dni}}", False),
        ("pl", "{n, plural, one {# dzień} few {# dni} many {# dni} other {# dnia}}", True),
    ],
)
def test_a_plural_message_needs_the_categories_of_its_language(language, target, is_valid):
    assert (not list_faults("{n, plural, one {# day} other {# days}}", target, language)) is is_valid


NAMES = {"user": "Benutzer", "city": "Stadt", "month": "Monat", "team": "Gruppe"}


@pytest.mark.parametrize("shape", ["[[{}]]", "#{}#", "docs/{}", "C<{}>", "@{}"])
@pytest.mark.parametrize("is_copied", [True, False])
def test_the_memory_decides_whether_a_shape_is_copied(shape, is_copied):
    units = [
        (f"Please show {shape.format(name)} now", f"Bitte jetzt {shape.format(name if is_copied else german)} zeigen")
        for name, german in NAMES.items()
    ]
    snapshot = Memory.learn(units).snapshot
    source = f"Hide {shape.format('street')}"
    assert bool(list_faults(source, f"{shape.format('weg')} ausblenden", snapshot=snapshot)) is is_copied
    assert not list_faults(source, f"{shape.format('street')} ausblenden", snapshot=snapshot)
