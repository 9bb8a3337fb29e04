import json
import subprocess
import sys

import pytest
from click.testing import CliRunner
from tests.memories import EXAMPLE

from matchlight.cli import main

TMX = str(EXAMPLE / "tm" / "city-bike-manual.tmx")
MEMORY = ["--memory", TMX, str(EXAMPLE / "omegat"), "--source-lang", "es", "--target-lang", "en"]
REAR = "Compruebe el freno trasero antes de cada trayecto."


def advise(*arguments, **options):
    return CliRunner().invoke(main, ["advise", *arguments], **options)


@pytest.mark.parametrize("memory", [MEMORY, ["--project", str(EXAMPLE)]])
def test_the_terminal_shows_colours_and_the_suggestion(memory):
    output = advise(*memory, REAR, color=True).stdout
    assert "\x1b[31m[front]" in output and "\x1b[32mbrake" in output and "Check the rear brake" in output


@pytest.mark.slow
def test_each_line_is_answered_before_the_next_is_read_and_changes_no_later_answer():
    command = [sys.executable, "-m", "matchlight", "advise", *MEMORY, "--jsonl"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, bufsize=1) as process:

        def send_request(request):
            print(json.dumps(request), file=process.stdin)
            return json.loads(process.stdout.readline())

        first = send_request({"source": REAR})
        request_matches = [
            {"source": "😀 a 1", "target": "😀 b 1"},
            {"source": "", "target": "x"},
            {"source": REAR, "target": "y"},
        ]
        matches = send_request({"source": "😀 a 2", "matches": request_matches})["matches"]
        assert [match["target"] for match in matches] == ["😀 b 1", "x", "y"]
        assert [(word["start"], word["end"]) for word in matches[0]["words"] if word["hint"] == "change"] == [(4, 5)]
        assert send_request({"source": REAR}) == first
    assert process.returncode == 0 and first["suggestion"]["untranslated"] == []


def test_invalid_line_gets_error_and_other_lines_get_replies():
    lines = [
        "{",
        "[]",
        '{"source": "a", "matches": [1]}',
        json.dumps({"source": "a " * 2001}),
        "x" * 2_100_000,
        '{"source": ""}',
    ]
    result = advise(*MEMORY, "--jsonl", "--no-suggestion", input="\n".join(lines))
    assert ["error" in json.loads(line) for line in result.stdout.splitlines()] == [True] * 5 + [False]
    assert result.exit_code == 1


def test_language_mismatch_lists_available_languages():
    result = advise("--memory", TMX, "--source-lang", "de", "--target-lang", "fr", "Hallo")
    assert result.exit_code == 1 and "It has: " in result.stderr


def test_control_characters_are_not_printed():
    assert "\x1b]" not in advise(*MEMORY, "freno \x1b]0;title\x07", color=True).stdout


def test_keep_drafts_keeps_a_drafts_wording():
    draft = "Check the rear stopper before each ride."
    assert "stopper" not in advise(*MEMORY, "--draft", draft, REAR).stdout
    assert "stopper" in advise(*MEMORY, "--draft", draft, "--keep-drafts", REAR).stdout
