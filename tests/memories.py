"""Memories for the engine's tests."""

import random
from functools import cache
from pathlib import Path

from matchlight.formats.project import read_project
from matchlight.formats.tmx import TmxReader
from matchlight.memory.memory import Memory

EXAMPLE = Path(__file__).parents[1] / "examples"


@cache
def load_example_units():
    project = read_project(EXAMPLE)
    return [unit for path in project.list_memory_files() for unit in TmxReader(path, project.languages)]


@cache
def _learn_example_snapshot():
    return Memory.learn(load_example_units()).snapshot


def create_example_memory():
    """A memory of its own for each caller, learned only once."""
    memory = Memory()
    memory.replace_stored(_learn_example_snapshot())
    return memory


def generate_cipher_units(count, seed=0):
    """A made-up language pair with known links: each word has one translation, and each pair of words is swapped."""
    rng = random.Random(seed)
    words = ["".join(rng.choices("abcdefgh", k=5)) for _ in range(60)]
    translation = {word: "".join(rng.choices("qrstuvwx", k=5)) for word in words}
    sources = [rng.sample(words, rng.choice([4, 6, 8])) for _ in range(count)]
    return [
        (" ".join(source), " ".join(translation[source[index ^ 1]] for index in range(len(source))))
        for source in sources
    ]


def get_hinted_words(match, hint):
    return [match.target[word.start : word.end] for word in match.words if word.hint == hint]
