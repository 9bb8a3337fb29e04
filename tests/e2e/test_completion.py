"""Real keys on the example project, whose glossary makes OmegaT's own completions pop up among ours."""

import pytest
from tests.e2e.desktop import Box
from tests.e2e.omegat import run_omegat
from tests.e2e.projects import copy_example_project

# The example's first segments, model-written. No last word begins a glossary term, which OmegaT itself would complete.
SENTENCES = [
    "Check the rear brake before every ride.",
    "Tighten the handlebar bolts to 8 Nm.",
    "Press the Light button to turn on the rear light.",
    "Clean the frame and the fork with warm water and soap.",
    "You cannot fit a child seat on the carrier.",
    "The app saves your favourite routes on the phone.",
    "Replace the hinge if it is rusty or worn.",
    "If the green indicator flashes, switch off the system and clean the contacts with a brush.",
    "Check the tyre pressure and the spoke tension once a week.",
    "Clean the display with a soft cloth.",
    "Lubricate the hinge every 500 km.",
    "Select Clock and press OK.",
    "A full charge takes about 2 hours with the fast charger.",
    "Remove the battery before folding the bicycle.",
    "Store the charger in a cool, dry place.",
    "The bicycle weighs 17 kg with the battery.",
]
PREFIX = "Check the re"
NO_DELAY, SHORT_DELAY, NORMAL_DELAY = 0, 12, 140  # xdotool's delay between keys, in milliseconds
KEYS = {"Enter": "\n", "Tab": "\t"}


@pytest.fixture(scope="module")
def module_window(tmp_path_factory):
    directory = tmp_path_factory.mktemp("omegat")
    with run_omegat(directory, copy_example_project(directory / "project")) as omegat:
        omegat.wait_until_learned()
        yield omegat


@pytest.fixture
def window(module_window):
    use_history(module_window, on=False)
    yield module_window
    module_window.dismiss_popups()
    module_window.probe("advance", "Enter")
    assert "at org.matchlight" not in module_window.read_log()


def use_history(window, *, on):
    """From 5.7, OmegaT completes words from earlier translations, and its Enter accepts them."""
    for preference in ("allow_history_completer", "history_completer_prediction_enabled"):
        window.probe("prefer", preference, on)


def open_empty(window, number):
    """Open and clear segment `number`, and wait until its phrases have arrived."""
    source = window.probe("goto", number)
    window.clear_translation()
    window.wait(lambda screen: screen.source == source and screen.suggestion.text and screen.typing)


def type_prefix(window):
    """Type `PREFIX`, and return the first completion."""
    # Leaving the emptied segment withdraws what an earlier test saved there.
    for number in (1, 2, 1):
        open_empty(window, number)
    # On a busy machine, one of OmegaT's views that opened for an earlier word can stay in front of ours.
    window.desktop.type(PREFIX[:-1])
    window.wait(lambda screen: screen.editor.text == PREFIX[:-1])
    window.dismiss_popups()
    window.desktop.type(PREFIX[-1])
    return window.wait(lambda screen: screen.completions and "rear" in screen.completions[0]).completions[0]


def create_acceptance_condition(phrase):
    """Return a condition: `phrase` has replaced its typed prefix in the editor."""
    start = next(offset for offset in range(len(PREFIX)) if phrase.lower().startswith(PREFIX[offset:].lower()))
    return lambda screen: screen.editor.text == PREFIX[:start] + phrase


def wait_for_saved_translation(window, number):
    window.wait(lambda _: window.probe("segment") == number + 1, timeout_seconds=10)
    return window.probe("saved", number)


def test_fast_typing_is_saved_with_all_completer_views_enabled(window):
    use_history(window, on=True)
    for number, typed in enumerate(SENTENCES, 1):
        open_empty(window, number)
        window.desktop.type(typed + "\n", NO_DELAY)
        assert wait_for_saved_translation(window, number) == typed


@pytest.mark.parametrize(
    ("key", "delay", "omitted_count", "numbers"),
    [
        ("Enter", NO_DELAY, 1, range(1, 17)),
        ("Enter", SHORT_DELAY, 2, [1, 3, 4, 6, 9, 10, 13, 14, 15, 16]),
        ("Tab", NO_DELAY, 2, [1, 3, 4, 6, 9, 10, 13, 14, 15, 16]),
        ("Enter", NORMAL_DELAY, 2, [10, 16]),
        ("Tab", NORMAL_DELAY, 0, [1]),
    ],
    ids=["no full stop", "last word unfinished", "Tab", "slowly", "slowly with Tab"],
)
def test_typed_sentence_is_saved_as_it_was_typed(window, key, delay, omitted_count, numbers):
    window.probe("advance", key)
    for number in numbers:
        typed = SENTENCES[number - 1][: -omitted_count or None]
        open_empty(window, number)
        window.desktop.type(typed + KEYS[key], delay)
        assert wait_for_saved_translation(window, number) == typed
        window.wait(lambda screen: not screen.completions, timeout_seconds=10)


def test_list_closes_when_no_phrase_matches(window):
    for number in (1, 4, 9, 14):
        open_empty(window, number)
        window.desktop.type(typed := SENTENCES[number - 1] + " 0", NO_DELAY)
        window.wait(
            lambda screen, typed=typed: screen.editor.text == typed and not screen.completions, timeout_seconds=10
        )


@pytest.mark.parametrize("key", KEYS)
def test_phrase_that_was_not_chosen_is_not_accepted(window, key):
    window.probe("advance", key)
    type_prefix(window)
    assert not window.wait(lambda screen: screen.completions).chosen
    window.desktop.type(KEYS[key])
    assert wait_for_saved_translation(window, 1) == PREFIX


def test_down_and_enter_accept_a_phrase_immediately_after_typing(window):
    phrase = type_prefix(window)
    window.desktop.press("a", "Down", "Return", milliseconds=NO_DELAY)
    window.wait(create_acceptance_condition(phrase))
    assert window.probe("segment") == 1


def test_up_chooses_the_last_phrase(window):
    type_prefix(window)
    window.desktop.press("Up")
    screen = window.wait(lambda screen: screen.chosen)
    assert screen.chosen == screen.completions[-1]


def test_double_click_accepts_a_phrase(window):
    phrase = type_prefix(window)
    window.desktop.click(Box(**window.probe("completion")), count=2)
    window.wait(create_acceptance_condition(phrase))


def test_further_typing_clears_the_selection(window):
    type_prefix(window)
    window.desktop.press("Down", "a", "Return", milliseconds=NO_DELAY)
    assert wait_for_saved_translation(window, 1) == PREFIX + "a"


def test_switching_views_selects_nothing(window):
    phrase = type_prefix(window)
    window.desktop.press("Down", "ctrl+space")
    window.wait(lambda screen: phrase not in screen.completions)
    window.desktop.press("ctrl+shift+space")
    assert not window.wait(lambda screen: phrase in screen.completions).chosen
    window.desktop.press("ctrl+space")
    window.desktop.type("st.\n", NO_DELAY)
    assert wait_for_saved_translation(window, 1) == PREFIX + "st."


def test_omegat_glossary_view_still_accepts_enter(window):
    open_empty(window, 7)
    window.desktop.type("h")
    window.wait(lambda screen: screen.chosen == "hinge")
    window.desktop.press("Return")
    window.wait(lambda screen: screen.editor.text == "hinge")


def test_completion_setting_takes_effect_immediately(window):
    def toggle_setting():
        window.dismiss_popups()
        window.probe("menu", "Settings…")
        window.wait(lambda screen: len(screen.dialog) > 1)
        window.desktop.click(window.locate_control("completion.enabled"))
        window.desktop.press("Return")
        window.wait(lambda screen: not screen.dialog and screen.typing)

    def retype_and_list_completions(screen):
        window.desktop.press("BackSpace", "e", milliseconds=NORMAL_DELAY)
        return window.wait(lambda screen: screen.editor.text == PREFIX).completions

    type_prefix(window)
    toggle_setting()
    try:
        window.wait(lambda screen: not any(retype_and_list_completions(screen) for _ in range(3)), timeout_seconds=10)
    finally:
        toggle_setting()
    window.wait(retype_and_list_completions, timeout_seconds=10)
