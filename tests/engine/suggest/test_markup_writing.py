"""Writes markup, direction marks and line breaks in repairs of a match. The texts are model-written."""

from functools import cache

import pytest
from tests.engine.suggest.output_tokens import read_token

from matchlight import Advisor, Match
from matchlight.engine.hints.tuning import MAX_STALE_PROBABILITY
from matchlight.engine.suggest.render import codes, layout
from matchlight.memory.memory import Memory
from matchlight.text.languages import LanguagePair
from matchlight.text.tokens import tokenize

UNITS = (
    ("Save", "Guardar"),
    ("Cancel", "Cancelar"),
    ("help", "ayuda"),
    ("guide", "guía"),
    ("Open the guide.", "Abra la guía."),
    ("Open the help.", "Abra la ayuda."),
)


@cache
def suggest_text(source, match_source, match_target, languages=("en", "es"), units=UNITS):
    advisor = Advisor(Memory.learn([(match_source, match_target), *units]), languages=LanguagePair(*languages))
    return advisor.advise(source, [Match(match_source, match_target)]).suggestion.text


@pytest.mark.parametrize("form", ["**{}**", "[b]{}[/b]", "\\textbf{{{}}}", ":guilabel:`{}`", "B<{}>", "[{}](#help)"])
@pytest.mark.parametrize("match_form", [None, "<b0>{}</b0>"])
def test_the_content_of_markup_is_translated_and_its_syntax_is_not(form, match_form):
    old, old_target = ((match_form or form).format(word) for word in ("Cancel", "Cancelar"))
    actual = suggest_text(
        f"Press {form.format('Save')} to close it.", f"Press {old} to close it.", f"Pulse {old_target} para cerrarlo."
    )
    assert actual == f"Pulse {form.format('Guardar')} para cerrarlo."


@pytest.mark.parametrize(
    ("source", "target"),
    [
        ("Open the {} on %B %d, %Y", "Abra la {} el %d de %B de %Y"),
        ('Open the <a href="/x" title="More">{}</a> now.', 'Abra la <a href="/x" title="Más">{}</a> ahora.'),
        ("Open the [{}](http://a.org/en/b) now.", "Abra la [{}](http://a.org/es/b) ahora."),
        ("Open the {} for: %s", "Abra la {} para&nbsp;: %s"),
        ("Open the {} of %s now.", "\u200fAbra la {} de \u2068%s\u2069 ahora.\u200f"),
    ],
)
def test_a_repair_keeps_what_the_match_localised(source, target):
    actual = suggest_text(source.format("guide"), source.format("help"), target.format("ayuda"))
    assert actual == target.format("guía")


@pytest.mark.parametrize(("old", "new"), [(". ", ".\n"), (".\n", ". "), (" > ", " &gt; "), (" &gt; ", " > ")])
def test_line_breaks_and_entities_follow_the_source(old, new):
    actual = suggest_text(
        f"Open the guide{new}Press Save.", f"Open the help{old}Press Save.", f"Abra la ayuda{old}Pulse Guardar."
    )
    assert actual == f"Abra la guía{new}Pulse Guardar."


@pytest.mark.parametrize(
    ("language", "first", "second"),
    [
        ("ur", "دروازہ کھولیں۔", "گیٹ بند کریں۔"),
        ("ar", "افتح الباب.", "أغلق البوابة."),
        ("hy", "Բացեք դուռը։", "Փակեք դարպասը։"),
        ("zh", "打开门。", "关闭窗户。"),
    ],
)
def test_a_second_sentence_is_spaced_and_capitalised(language, first, second):
    source = first + ("" if language == "zh" else " ") + second
    actual = suggest_text(source, first, "Open the door.", (language, "en"), ((second, "Close the gate."),))
    assert actual == "Open the door. Close the gate."


def read_copies(source, positions):
    segment = tokenize(source)
    spans = (segment.spans[position] for position in positions)
    examples = (f"{source[:start]}‹{source[start:end]}›{source[end:]}" for start, end in spans)
    return segment, list(map(read_token, examples, positions))


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("%s in %d", ["%2$d", "%1$s"]),
        ("{} in {:d}", ["{1:d}", "{0}"]),
        ("%B the month's %d", ["%d", "%B"]),
        ("%.*s in %d", ["%d", "%.*s"]),
    ],
)
def test_reordered_arguments_are_numbered_if_their_syntax_allows(source, expected):
    segment, tokens = read_copies(source, [len(tokenize(source)) - 1, 0])
    codes.add_argument_indices(tokens, segment)
    assert [token.text for token in tokens] == expected


def test_reordered_links_keep_their_targets():
    segment, tokens = read_copies("[a](#one) [b](#two)", [3, 4, 2, 0, 1, 5])
    codes.pair_closing_tags(tokens, segment)
    assert "".join(token.text for token in tokens) == "[b](#two)[a](#one)"


def test_copied_date_patterns_and_titles_are_unlocalised():
    source = tokenize('<a title="Due">%B %d</a> <img alt=""> %s')
    spans = codes.find_unlocalised_spans(source, source)
    assert [source.text[start:end] for start, end in spans] == ['<a title="Due">', "%B %d"]


def test_an_isolate_without_its_partner_is_removed():
    separators = ["\u200f", "\u2069 ", " \u2068", "\u2069", " \u2067", ""]
    assert layout.remove_unpaired_controls(separators) == ["\u200f", " ", " \u2068", "\u2069", " ", ""]


@pytest.mark.parametrize(
    ("source", "match", "expected"),
    [
        ("Open `it <http://a.org/new>`_", Match("Open http://a.org/old", "Abra http://a.org/old"), ["old"]),
        ("Due %B %d, %Y", Match("Due %B %d", "Vence %d de %B"), ["%d de %B"]),
        ("No <row id='%s'> here", Match("No <cell id='%s'> here", "Sin <cell id='%s'> aquí"), ["cell"]),
    ],
)
def test_only_the_changed_part_of_a_code_or_value_is_red(source, match, expected):
    advisor = Advisor(Memory.learn([(match.source, match.target)]), languages=LanguagePair("en", "es"))
    words = advisor.advise(source, [match], suggest=False).matches[0].words
    assert [match.target[word.start : word.end] for word in words if word.hint == "change"] == expected


def test_digits_that_translate_a_remaining_number_word_are_not_stale():
    match = Match("Gives 0 and sets the flag to zero at the end.", "Da 0 y pone la marca a 0 al final.")
    advisor = Advisor(Memory.learn([(match.source, match.target)]), languages=LanguagePair("en", "es"))
    words = advisor.advise("Gives 1 and sets the flag to zero at the end.", [match], suggest=False).matches[0].words
    first, second = (word for word in words if match.target[word.start : word.end] == "0")
    assert first.keep <= MAX_STALE_PROBABILITY < second.keep


def test_a_line_break_between_two_codes_follows_the_source():
    old, new = "See C<a>\nC<b> X<c> here.", "See C<d> C<e>\nX<f> here."
    match = Match(old, old.replace("See", "Vea").replace("here", "aquí"))
    suggestion = Advisor(Memory(), languages=LanguagePair("en", "es")).advise(new, [match]).suggestion
    assert suggestion.text == "Vea C<d> C<e>\nX<f> aquí."
