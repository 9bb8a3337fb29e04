"""A synthetic language pair that translates word for word in reverse order, so that the correct hints are known."""

import random

WORDS = {f"{a}{b}o": f"{b}{a}x" for a in ("ka", "le", "mi", "pu") for b in ("ba", "de", "fi", "go", "hu")}


def generate_toy_units(count, seed=0, ending=""):
    rng, units = random.Random(seed), {}
    patterns = [rng.sample(list(WORDS), 10) for _ in range(count // 10 + 1)]
    while len(units) < count:
        words = [rng.choice(list(WORDS)) if rng.random() < 0.12 else word for word in rng.choice(patterns)]
        units[" ".join(words) + ending] = " ".join(WORDS[word] for word in reversed(words)) + ending
    return list(units.items())


def write_glossary(path):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(f"{source}\t{target}\n" for source, target in WORDS.items()))
    return path
