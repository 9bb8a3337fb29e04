"""The tokens of inline markup, placeholders and paths. The texts are model-written."""

import time

import pytest
from hypothesis import given, seed, settings
from hypothesis import strategies as st

from matchlight.text import markup
from matchlight.text.encoding import BatchEncoder, encode
from matchlight.text.tokens import CLOSING_TAG, LONE_TAG, OPENING_TAG, PLACEHOLDER, is_separable, tokenize

KIND_NAMES = {OPENING_TAG: "open", CLOSING_TAG: "close", LONE_TAG: "lone", PLACEHOLDER: "atom"}


def list_codes(text):
    segment = tokenize(text)
    return [
        f"{KIND_NAMES[kind]} {segment.get_token(index)}"
        for index, kind in enumerate(segment.kinds)
        if kind in KIND_NAMES
    ]


@pytest.mark.parametrize(
    ("text", "opening", "closing"),
    [
        ("Tap **Print** now", "**", "**"),
        ("**인쇄**를 누르세요", "**", "**"),
        ("点击**打印**按钮", "**", "**"),
        ("It is *very hot*.", "*", "*"),
        ("It is _very hot_.", "_", "_"),
        ("__Warning__: hot", "__", "__"),
        ("It was ~~free~~", "~~", "~~"),
        ('Read [the notes](a/b_(c).md "Notes").', "[", '](a/b_(c).md "Notes")'),
        ("![A pump](pump.png)", "![", "](pump.png)"),
        ("Tap :guilabel:`Print all`", ":guilabel:`", "`"),
        ("See :doc:`the index <../index>`.", ":doc:`", "<../index>`"),
        ("See `our site <https://example.org>`_.", "`", "<https://example.org>`_"),
        ("[size=12]Large[/size]", "[size=12]", "[/size]"),
        ("[spoiler]He wins[/spoiler]", "[spoiler]", "[/spoiler]"),
        (r"It is \textit{hot {now}}", r"\textit{", "}"),
        (r"\href{https://example.org}{our site}", r"\href{https://example.org}{", "}"),
        ("It is B<very> hot", "B<", ">"),
        ("See L<the list|perlfunc/sort>", "L<", "|perlfunc/sort>"),
        ("See L</Options>", "L</", ">"),
        ("<a href='x' title=\"Help me\">Help</a>", "<a href='x' title=\"Help me\">", "</a>"),
        ("<file>Notes</file>", "<file>", "</file>"),
        ("Vitamin B<sub>six</sub>", "<sub>", "</sub>"),
        ("<b>Size L</b>", "<b>", "</b>"),
        ("<g1>Rate %</g1>", "<g1>", "</g1>"),
    ],
)
def test_translatable_content_lies_between_a_pair_of_tags(text, opening, closing):
    segment = tokenize(text)
    assert [code for code in list_codes(text) if "atom" not in code] == [f"open {opening}", f"close {closing}"]
    assert len(markup.find_tag_pairs(segment.words, segment.kinds)) == 1


@pytest.mark.parametrize(
    "atom",
    [
        *(":file:`my notes`", "`MIT`_", "``a  b``", "`git add`", "|logo|", "[1]_", "[^note]"),
        *(r"\ref{fig:a}", r"\includegraphics[width=2cm]{a b}", r"\item", r"\newline", "$x^2 + y$"),
        *("C<$a{b}>", "C<< $a->b >>", "L<perlsub>", "E<lt>"),
        *(":count", "@user", "__name__", "{ -brand-name }", "{ $count }", "{% if a %}", "<%= name %>", "{}", "&brand;"),
        *("%A, %B %e", "%d de %B de %Y", "%Y年%m月%d日", "%-I:%M %p", "%Hh%M"),
        *("Text::Wrap", "songs/Red-Sky-Dawn.flac", "my_data/raw"),
    ],
)
def test_an_atom_is_one_token(atom):
    assert list_codes(f"Use {atom}, please.") == [f"atom {atom}"]


@pytest.mark.parametrize(
    "text",
    [
        *("2*3*4", "*.svg or *.png", "* item", "Price* and tax*", "_Save or Sa_ve", "snake_case_name"),
        *("[optional] (see below)", "items[i]", "<path>", "if B<5 and", "`this' or `that'", "one|two|three"),
        *("and/or", "mg/kg", "input/output", "<date/time>", "Note:this", "$5 and $6", "[文件](可选)"),
    ],
)
def test_prose_has_no_codes(text):
    assert list_codes(text) == []


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("one<br>two<img src=a.png>", ["lone <br>", "lone <img src=a.png>"]),
        ("<f0>photos/raw</f0>", ["open <f0>", "atom photos/raw", "close </f0>"]),
        ("<f0>and/or</f0>", ["open <f0>", "close </f0>"]),
        ("%b %d at %H:%M", ["atom %b %d", "atom %H:%M"]),
        ("port %d: %m", ["atom %d", "atom %m"]),
        ("Tap **Pri", ["open **"]),
        ("**Optional extra", []),
        (r"Tap \emph{Pri", [r"open \emph{"]),
        ("Tap :guilabel:`Pri", ["open :guilabel:`"]),
        ("%d of %d", ["atom %d", "atom %d"]),
        (r"Done.\nnext", [r"atom \n"]),
        ("https://example.org/_a_/%da%b1", ["atom https://example.org/_a_/%da%b1"]),
    ],
)
def test_context_decides_the_codes(text, expected):
    assert list_codes(text) == expected


@pytest.mark.parametrize(
    ("escaped", "plain"),
    [("A &amp; B", "A & B"), ("&Eacute;t&#233; chaud", "été chaud"), ("Nom&nbsp;: &quot;x&quot;", 'Nom : "x"')],
)
def test_an_entity_equals_its_character(escaped, plain):
    assert tokenize(escaped).words == tokenize(plain).words
    assert encode([escaped]).items["word"].tolist() == encode([plain]).items["word"].tolist()


def test_a_text_is_not_separable_inside_a_pair():
    assert not is_separable("a **b. c** d", [4])
    assert is_separable("a **b. c** d", [1, 6])


@pytest.mark.parametrize(
    ("prefix", "expected"), [("a ", False), ("a [b", True), ("a [b](#", True), ("a [b](#c)", False), ("x [b", False)]
)
def test_is_inside_markup(prefix, expected):
    assert markup.is_inside_markup(prefix, "a [b](#c) d") is expected


FRAGMENTS = [
    *" " * 6,
    *"*_`[](){}<>\\$&;%:|/@~.aBC字",
    *(
        "**",
        "__",
        "``",
        "](x)",
        ":doc:",
        "<b>",
        "</b>",
        "<f0>",
        "</f0>",
        "<a",
        'href="x">',
        "</a>",
        "[b]",
        "[/b]",
        "\\emph{",
        "\\item",
        "L</",
        "ab/cd",
        "abc/def",
    ),
    *("&amp;", "&nbsp;", "&eacute;", "%d", "%B", "%H", "%M", "%Y", "name", "::", "^", "<%=", "%>"),
]
TEXTS = st.lists(st.sampled_from(FRAGMENTS), max_size=14).map("".join)


@pytest.mark.slow
@seed(0)
@settings(max_examples=1500)
@given(TEXTS)
def test_the_fast_paths_agree_with_the_scanner(text):
    assert markup.may_have_markup(text) or not list(markup._Scanner(text).scan())
    assert BatchEncoder().encode([text]).items.tolist() == encode([text]).items.tolist()
    segment = tokenize(text)
    assert text.startswith("".join(segment.get_raw_tokens())) and all(segment.words)
    assert (encode([text]).items["flags"] & 7).tolist() == list(segment.kinds)


@pytest.mark.parametrize(
    "unit", ["*a ", "[", "[a](", "C<", "<a b=", "`a", "\\a{", "a&eacute;", "%d/", "a/", "$a", "a::"]
)
def test_time_is_linear_in_unclosed_markup(unit):
    def measure_seconds(count):
        start = time.process_time()
        tokenize.__wrapped__(unit * count)
        return time.process_time() - start

    measure_seconds(10)
    assert measure_seconds(4000) < 20 * measure_seconds(500) + 0.05
