"""Test projects, process helpers, and a fake OmegaT window that calls a real daemon."""

import contextlib
import random
import secrets
import time
from pathlib import Path

import psutil
from tests.tmx import write_tmx

from matchlight.daemon import control
from matchlight.daemon.control import Client
from matchlight.daemon.endpoint import read_endpoint

TIMEOUT_SECONDS = 90

NOUNS = {"coche": "car", "libro": "book", "barco": "ship", "tren": "train", "vaso": "glass", "muro": "wall"}
COLOURS = {"rojo": "red", "azul": "blue", "verde": "green", "negro": "black", "blanco": "white"}
UNITS = [
    (f"el {source_noun} {source_colour} está aquí", f"the {colour} {noun} is here")
    for source_noun, noun in NOUNS.items()
    for source_colour, colour in COLOURS.items()
]
SOURCE = "el coche azul está aquí"
MATCH = {"source": "el coche rojo está aquí", "target": "the red car is here", "origins": []}


def generate_units(count, seed=1):
    """Return `count` word-for-word translations between two synthetic languages."""
    rng = random.Random(seed)
    words = [["".join(rng.choices(letters, k=6)) for letters in ("aeioulmnrs", "aeiouktpwh")] for _ in range(3000)]
    sentences = (rng.choices(words, k=rng.randint(6, 20)) for _ in range(count))
    return [tuple(" ".join(side) for side in zip(*sentence, strict=True)) for sentence in sentences]


def write_project(directory, units=(), languages=("es", "en")):
    (directory / "tm").mkdir(parents=True, exist_ok=True)
    (directory / "glossary").mkdir(exist_ok=True)
    (directory / "omegat.project").write_text(
        f'<omegat><project version="1.0"><source_lang>{languages[0]}</source_lang>'
        f"<target_lang>{languages[1]}</target_lang></project></omegat>"
    )
    if units:
        write_tmx(directory / "omegat" / "project_save.tmx", units, languages)
    return directory


def snapshot_directory(directory):
    """Return the bytes and modification time of every path under `directory`."""
    return {path: (path.is_file() and path.read_bytes(), path.stat().st_mtime_ns) for path in directory.rglob("*")}


def wait_until(predicate, poll_interval=0.03):
    """Call `predicate` every `poll_interval` seconds, and return its first truthy result."""
    deadline = time.monotonic() + TIMEOUT_SECONDS
    while not (result := predicate()):
        assert time.monotonic() < deadline, f"predicate still returned {result!r} after {TIMEOUT_SECONDS} s"
        time.sleep(poll_interval)
    return result


def get_daemon_process():
    return psutil.Process(read_endpoint().pid)


def find_descendants(module=""):
    """Return the daemon's live descendant processes whose command line contains `module`."""
    processes = []
    for process in get_daemon_process().children(recursive=True):
        with contextlib.suppress(psutil.Error):
            if is_alive(process) and module in " ".join(process.cmdline()):
                processes.append(process)
    return processes


def is_alive(process):
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def get_words_with_hint(match, hint):
    """Return the words of `match` that have `hint`, sliced by UTF-16 offsets as in Java."""
    units = match["target"].encode("utf-16-le", "surrogatepass")
    return [
        units[2 * word["start"] : 2 * word["end"]].decode("utf-16-le", "surrogatepass")
        for word in match["words"]
        if word["hint"] == hint
    ]


class FakeWindow:
    """A client like the plugin: after a connection failure it starts the daemon if necessary, and reconnects."""

    def __init__(self, project: Path, name=None):
        self.project = project
        self.name = name or secrets.token_hex(4)
        self._client = None

    def call(self, op, **fields):
        """Send one request without retrying, and return the reply, which may be an error."""
        if self._client is None:
            control.start_daemon()
            self._client = Client(read_endpoint(), timeout=TIMEOUT_SECONDS)
        try:
            return self._client.call(op, project=str(self.project), client=self.name, **fields)
        except OSError:
            self.disconnect()
            raise

    def send_request(self, op, **fields):
        """Send a request, retrying once after a connection failure, and assert that the reply is not an error."""
        try:
            reply = self.call(op, **fields)
        except OSError:
            reply = self.call(op, **fields)
        assert "error" not in reply, reply
        return reply

    def wait_for_status(self, predicate):
        deadline = time.monotonic() + TIMEOUT_SECONDS
        status = self.send_request("status")
        while not predicate(status):
            assert time.monotonic() < deadline, status
            time.sleep(0.03)
            status = self.send_request("status")
        return status

    def wait_until_learned(self, units):
        return self.wait_for_status(lambda status: status["learning"] is None and status["units"] == units)

    def wait_for_problem(self, words):
        return self.wait_for_status(lambda status: any(words in problem["message"] for problem in status["problems"]))

    def get_match_advice(self, source=SOURCE, match=MATCH):
        return self.send_request("advise", source=source, matches=[match], suggest=False)["matches"][0]

    def find_exact_targets(self, source):
        """Return the targets of the memory's exact matches for `source`."""
        return [
            match["target"]
            for match in self.send_request("advise", source=source)["matches"]
            if match["source"] == source
        ]

    def has_colours(self):
        """Return whether a changed number is marked for change, which needs no learned memory."""
        match = self.get_match_advice(
            "el coche 7 está aquí", {"source": "el coche 5 está aquí", "target": "car 5 is here"}
        )
        return "5" in get_words_with_hint(match, "change")

    def has_learned_colours(self):
        match = self.get_match_advice()
        return "red" in get_words_with_hint(match, "change") and "here" in get_words_with_hint(match, "keep")

    def disconnect(self):
        if self._client:
            self._client.close()
        self._client = None
