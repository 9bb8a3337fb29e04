import re
import signal
import sys

import click
import pytest

from matchlight.cli.demo import get_example_directory
from matchlight.cli.installer import omegat

pytestmark = pytest.mark.windows

GREEN = "\x1b[32m"


@pytest.fixture(autouse=True)
def restore_signal_handler():
    handler = signal.getsignal(signal.SIGTERM)
    yield
    signal.signal(signal.SIGTERM, handler)


@pytest.mark.slow
def test_without_a_display_the_terminal_shows_each_feature(matchlight, user, monkeypatch):
    monkeypatch.setattr(omegat, "has_display", lambda: False)
    before = {path: path.stat().st_mtime_ns for path in get_example_directory().rglob("*")}
    output = matchlight("demo", color=True)
    sections = re.split(r"\n\S*\d\. (?=[A-Z])", output)[1:]
    word, number, tags, gap, negation, machine, term, assembly, draft, typing, checked = sections
    assert GREEN in word
    assert GREEN not in machine
    for section, expected in (
        (number, "Tighten the handlebar bolts to [6] Nm."),
        (tags, "Press the <b0>Light</b0> button"),
        (gap, "Clean the frame‸"),
        (word, "Check the [front] brake"),
        (word, "Check the rear brake before each ride."),
        (term, "Replace the hinge"),
        (assembly, "If the green indicator flashes, switch off the system and clean the contacts with a brush."),
        (machine, "[cloud]"),
        (draft, "A full charge takes about 2 hours with the fast charger."),
        (typing, "Keep the charger in a cool, dry place."),
        (checked, "“front” translates “delantero”"),
        (term, "[chain]"),
        (assembly, "Si el indicador verde parpadea"),
    ):
        assert expected in click.unstyle(section)
    assert re.search(r"‸|\[|not marked", click.unstyle(negation))
    assert list(user.iterdir()) == []
    assert before == {path: path.stat().st_mtime_ns for path in get_example_directory().rglob("*")}


@pytest.mark.slow
def test_demo_falls_back_to_terminal_if_omegat_fails(matchlight, monkeypatch):
    monkeypatch.setenv("DISPLAY", ":0")
    monkeypatch.setattr(omegat, "find_launcher", lambda: [sys.executable, "-c", "raise SystemExit(1)"])
    output = matchlight("demo")
    assert "OmegaT ended with an error" in output
    assert "[6]" in output
