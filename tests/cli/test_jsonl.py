import io
import json
import sys

import pytest

from matchlight.cli.output import serve_jsonl
from matchlight.core import limits

pytestmark = pytest.mark.windows


@pytest.fixture
def serve_input(monkeypatch, capsys):
    def run(text):
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(text.encode())))
        failed = serve_jsonl(str, len)
        return failed, [*map(json.loads, capsys.readouterr().out.splitlines())]

    return run


@pytest.mark.parametrize("end", ["", "\n", "\n\n", "\r\n \r\n\r\n"])
def test_blank_lines_at_the_end_are_no_error(serve_input, end):
    assert serve_input(f'"ab"{end}') == (False, [2])


def test_replies_stay_aligned_after_blank_line(serve_input):
    assert serve_input('"a"\n\n"ab"\n') == (True, [1, {"error": "The line is blank."}, 2])


@pytest.mark.parametrize("letter", "a語😀")
def test_the_limit_counts_characters(serve_input, letter):
    max_length = limits.MAX_REQUEST_CHARACTERS - len('""')
    _, replies = serve_input(
        "".join(f'"{letter * length}"\r\n' for length in (max_length, max_length + 1, 5 * max_length, 1))
    )
    error = {"error": "The line is longer than the limit of 2,000,000 characters."}
    assert replies == [max_length, error, error, 1]
