import tracemalloc

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from rapidfuzz.distance import Levenshtein
from tests.memories import create_example_memory, get_hinted_words, load_example_units

from matchlight import Advisor, Draft, Match
from matchlight.memory.memory import Memory
from matchlight.text.languages import LanguagePair

UNITS = [unit for unit in load_example_units() if unit[0].endswith(".")]
FRONT = "Compruebe el freno delantero antes de cada trayecto.", "Check the front brake before each ride."
REAR = "Compruebe el freno trasero antes de cada trayecto.", "Check the rear brake before each ride."
BEFORE, AFTER = UNITS[:6], UNITS[6:12]


@pytest.fixture(scope="module")
def advisor():
    return Advisor(create_example_memory(), languages=LanguagePair("es", "en"))


def build_paragraph(*units, separator=" "):
    return Match(*(separator.join(side) for side in zip(*units, strict=True)))


def get_span_texts(suggestion, spans):
    return [suggestion.text[start:end] for start, end in spans]


@pytest.mark.parametrize("separator", [" ", "  ", "\n"])
def test_only_the_changed_sentence_is_touched(advisor, separator):
    old, new = (build_paragraph(*BEFORE, unit, *AFTER, separator=separator) for unit in (FRONT, REAR))
    advice = advisor.advise(new.source, [old])
    [match], suggestion = advice.matches, advice.suggestion
    assert get_hinted_words(match, "change") == ["front"]
    assert [(item.was, item.now, item.replacements[0]) for item in match.changes] == [("delantero", "trasero", "rear")]
    assert suggestion.text == new.target
    assert (suggestion.match, get_span_texts(suggestion, suggestion.new), suggestion.untranslated) == (0, ["rear"], [])
    assert [old.target[start:end] for start, end in suggestion.removed] == ["front"]
    assert get_hinted_words(advisor.advise(new.source, [old], suggest=False).matches[0], "change") == ["front"]


@pytest.mark.slow
def test_there_is_a_suggestion_up_to_the_limit(advisor):
    old, new = (build_paragraph(*UNITS[:80], unit, *UNITS[80:150]) for unit in (FRONT, REAR))
    assert len(new.source.split()) > 1000
    assert advisor.advise(new.source, [old] * 6).suggestion.text == new.target


@pytest.mark.slow
def test_a_paragraph_without_a_match_is_assembled_from_the_memory(advisor):
    new = build_paragraph(*UNITS[:30], REAR)
    assert advisor.advise(new.source, []).suggestion.text == new.target


def test_a_dropped_sentence_is_red_and_gone(advisor):
    new = build_paragraph(*BEFORE, *AFTER)
    advice = advisor.advise(new.source, [build_paragraph(*BEFORE, FRONT, *AFTER)])
    assert " ".join(get_hinted_words(advice.matches[0], "change")) == "Check the front brake before each ride ."
    assert advice.suggestion.text == new.target


def test_an_added_sentence_has_a_gap(advisor):
    new = build_paragraph(*BEFORE, REAR, *AFTER)
    advice = advisor.advise(new.source, [build_paragraph(*BEFORE, *AFTER)])
    assert advice.matches[0].gaps == [len(build_paragraph(*BEFORE).target)]
    assert advice.suggestion.text == new.target


def test_a_moved_sentence_is_not_green_and_is_reused():
    old, new = build_paragraph(FRONT, *BEFORE, *AFTER), build_paragraph(*BEFORE, *AFTER, FRONT)
    advice = Advisor(Memory()).advise(new.source, [old])
    assert advice.matches[0].changes[0].was == FRONT[0]
    assert "front" not in get_hinted_words(advice.matches[0], "keep")
    assert advice.matches[0].gaps == [len(old.target)]
    assert advice.suggestion.text == new.target


@pytest.mark.parametrize("side", [0, 1])
def test_sentences_that_are_joined_on_one_side_stay_together(advisor, side):
    def joined(unit):
        separators = [". "] * 2
        separators[side] = ", "
        return tuple(
            text[:-1] + separator + other for text, separator, other in zip(UNITS[20], separators, unit, strict=True)
        )

    old, new = (build_paragraph(*BEFORE, joined(unit), *AFTER) for unit in (FRONT, REAR))
    advice = advisor.advise(new.source, [old])
    assert get_hinted_words(advice.matches[0], "change") == ["front"]
    assert advice.suggestion.text == new.target


@pytest.mark.slow
def test_a_sentence_that_the_new_source_splits_or_joins_stays_green(advisor):
    separate = build_paragraph(*BEFORE, FRONT, *AFTER)
    joined = Match(
        separate.source.replace("trayecto. L", "trayecto y l"), separate.target.replace("ride. R", "ride and r")
    )
    for old, new in (separate, joined), (joined, separate):
        advice = advisor.advise(new.source, [old])
        assert {"front", "brake", "first", "time"} <= set(get_hinted_words(advice.matches[0], "keep"))
        assert advice.suggestion.text.count("front brake") == advice.suggestion.text.count("first time") == 1


@pytest.mark.parametrize("between", [0, 8])
def test_a_translation_in_another_order_leaves_no_stale_word_green(advisor, between):
    others = UNITS[12 : 13 + between]
    source, target = build_paragraph(*BEFORE, FRONT, *others, *AFTER), build_paragraph(*BEFORE, *others, FRONT, *AFTER)
    advice = advisor.advise(source.source.replace(FRONT[0], REAR[0]), [Match(source.source, target.target)])
    assert "front" not in get_hinted_words(advice.matches[0], "keep")
    suggestion = advice.suggestion
    assert suggestion.text.count("front") == get_span_texts(suggestion, suggestion.doubtful).count("front")


def test_a_number_that_the_translator_moved_far_is_not_left_as_it_was(advisor):
    old = build_paragraph(("Espere 45 minutos.", "Wait."), *BEFORE, *AFTER, ("Luego siga.", "After 45 minutes, go on."))
    advice = advisor.advise(old.source.replace("45", "20"), [old])
    assert "45" not in get_hinted_words(advice.matches[0], "keep")
    # The new number cannot be written where the translator moved the old one, but a change elsewhere can be repaired.
    assert advice.suggestion is None
    assert "After 45 minutes" in advisor.advise(old.source.replace("manual", "freno", 1), [old]).suggestion.text


@pytest.mark.slow
def test_text_without_punctuation_is_cut_away_from_the_change(advisor):
    old, new = (
        Match(*(text.replace(".", "").replace(",", "").lower() for text in (match.source, match.target)))
        for match in (build_paragraph(*UNITS[:20], unit, *UNITS[20:40]) for unit in (FRONT, REAR))
    )
    advice = advisor.advise(new.source, [old])
    assert get_hinted_words(advice.matches[0], "change") == ["front"]
    assert advice.suggestion.text == new.target


def test_a_sentence_that_cannot_be_translated_is_marked(advisor):
    unknown = "Zumban quince abejorros sobre aquellos girasoles marchitos."
    old = build_paragraph(*BEFORE, *AFTER)
    suggestion = advisor.advise(f"{old.source} {unknown}", [old]).suggestion
    assert suggestion.text.startswith(old.target)
    assert "abejorros" in " ".join(get_span_texts(suggestion, suggestion.untranslated))
    assert advisor.advise(" ".join([unknown] * 12), [old]).suggestion is None


def test_a_short_paragraph_gets_its_new_figure_although_one_sentence_cannot_be_repaired():
    advisor = Advisor(Memory(), languages=LanguagePair("es", "en"))
    first = (
        "Apriete todos los tornillos del manillar y del sillín a {} Nm.",
        "Tighten all handlebar and saddle bolts to {} Nm.",
    )
    old = build_paragraph(tuple(text.format(6) for text in first), ("Mide 12 pulgadas.", "It measures 30 cm."))
    source = old.source.replace("6", "8").replace("12 pulgadas", "17 codos")
    suggestion = advisor.advise(source, [old]).suggestion
    assert suggestion.text.startswith(first[1].format(8)) and "30" not in suggestion.text
    assert "codos" in " ".join(get_span_texts(suggestion, suggestion.untranslated))


@pytest.mark.slow
def test_machine_output_is_neither_green_nor_reused():
    old = build_paragraph(*BEFORE, *AFTER)
    advice = Advisor(Memory()).advise(old.source, [Match(old.source, old.target, machine=True)])
    assert not get_hinted_words(advice.matches[0], "keep")
    assert advice.suggestion is None


def test_an_exact_match_is_suggested_as_it_is(advisor):
    old = build_paragraph(*BEFORE, *AFTER)
    old = Match(old.source, f"{old.target}\n{'A note of the translator. ' * 60}End.")
    assert advisor.advise(old.source, [old]).suggestion.text == old.target


def test_a_draft_gives_the_new_sentence_and_learns_from_the_commit():
    advisor, bees = (
        Advisor(create_example_memory()),
        ("Zumban las abejas sobre los girasoles.", "Bees buzz over the sunflowers."),
    )
    new = build_paragraph(*BEFORE, bees, *AFTER)
    draft = Draft(new.target.replace("bicycle", "bike"), "service")
    assert advisor.advise(new.source, [build_paragraph(*BEFORE, *AFTER)], drafts=[draft]).suggestion.text == new.target
    advisor.commit(new.source, new.target.replace("buzz", "hum"))
    assert advisor.trust["service"].edits == 1


@pytest.mark.slow
def test_the_typing_is_followed_through_the_sentences(advisor):
    old, new = (build_paragraph(*BEFORE, unit, *AFTER) for unit in (FRONT, REAR))
    for end in range(1, len(new.target) - 1, 23):
        text = advisor.advise(new.source, [old], typed=new.target[:end]).suggestion.text
        assert text.startswith(new.target[:end])
        assert Levenshtein.distance(text.split(), new.target.split()) <= 1
    assert advisor.advise(new.source, [old], typed=new.target).suggestion is None


@pytest.mark.parametrize("last", ["", " ", " Check the r"])
def test_the_typing_may_have_its_own_words(advisor, last):
    old, new = (build_paragraph(*BEFORE, unit, *AFTER) for unit in (FRONT, REAR))
    text = build_paragraph(*BEFORE[:4]).target + " Never pick it up by its wires. Make sure you have shut that lever."
    suggestion = advisor.advise(new.source, [old], typed=text + last).suggestion
    assert suggestion.text == f"{text} {build_paragraph(REAR, *AFTER).target}"


@pytest.mark.slow
@pytest.mark.parametrize("dots", [70, 450, 3000])
def test_a_line_of_dots_takes_little_memory_and_keeps_its_length(dots):
    def line(source, target, more):
        return tuple(f"{word} {'.' * (dots + more)} {date}" for word, date in ((source, "15"), (target, "15")))

    units = [line("Batería", "Battery", more) for more in range(1, 6)]
    advisor = Advisor(Memory.learn([*load_example_units(), *units]))
    tracemalloc.start()
    advice = advisor.advise(line("Batería", "", 0)[0].replace("15", "16"))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert advice.suggestion.text == f"Battery {'.' * dots} 16"
    assert get_hinted_words(advice.matches[0], "change") == ["15"]
    assert peak < 60e6


@pytest.mark.slow
def test_a_finding_has_offsets_in_the_whole_text(advisor):
    match = build_paragraph(*BEFORE, ("Apriete los tornillos a 6 Nm.", "Tighten the bolts to 6 Nm."), *AFTER)
    assert not advisor.check(match.source, match.target)
    [finding] = advisor.check(match.source, match.target.replace("6", "8"))
    assert (finding.kind, finding.start, finding.replacements) == ("number", match.target.index("6"), ["6"])


@pytest.mark.slow
def test_a_lost_negation_is_found_although_other_sentences_have_theirs(advisor):
    match = build_paragraph(*UNITS[:30])
    [finding] = advisor.check(match.source, match.target.replace("Do not use your", "Use your"))
    assert (finding.kind, finding.start) == ("negation", match.source.index("No use el teléfono"))


def test_a_sentence_that_was_left_out_is_found(advisor):
    source = build_paragraph(*BEFORE, REAR, *AFTER).source
    findings = advisor.check(source, build_paragraph(*BEFORE, *AFTER).target)
    assert [item for item in findings if item.kind == "omitted" and source[item.start : item.end] in REAR[0]]


@pytest.mark.slow
@settings(max_examples=30)
@given(st.floats(0.01, 0.95))
def test_any_prefix_of_the_translation_is_completed(advisor, share):
    old, new = (build_paragraph(*BEFORE, unit, *AFTER) for unit in (FRONT, REAR))
    typed = new.target[: int(share * len(new.target))]
    text = advisor.advise(new.source, [old], typed=typed).suggestion.text
    assert text.startswith(typed) and text.endswith(AFTER[-1][1][-10:])


TEXT_FRAGMENTS = [
    "el freno ",
    "Check the brake. ",
    "<b0>",
    "</b0>",
    "7 ",
    ". ",
    "." * 40,
    "漢字。",
    "\n",
    "a " * 60,
    "¿",
    "\ud800",
    "(x) ",
]
texts = st.lists(st.sampled_from(TEXT_FRAGMENTS), max_size=14).map("".join)


@pytest.mark.slow
@pytest.mark.filterwarnings("error")
@settings(max_examples=40, deadline=None)
@given(texts, st.lists(st.builds(Match, texts, texts), max_size=2), st.lists(texts, max_size=2), texts)
def test_any_long_text_gets_well_formed_advice(advisor, source, matches, drafts, typed):
    source += "el cuadro " * 51
    advice = advisor.advise(source, matches, drafts=drafts)
    for match in advice.matches:
        assert "".join(match.target[word.start : word.end] for word in match.words) == "".join(match.target.split())
        assert all(0 <= gap <= len(match.target) for gap in match.gaps)
    followed = advisor.advise(source, matches, drafts=drafts, typed=typed).suggestion
    assert followed is None or followed.text.startswith(typed)
    for item in filter(None, (advice.suggestion, followed)):
        assert all(0 <= start < end <= len(item.text) for start, end in item.untranslated + item.new + item.doubtful)
    for finding in advisor.check(source, typed):
        assert 0 <= finding.start < finding.end <= len(source if finding.side == "source" else typed)
