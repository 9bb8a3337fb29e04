"""Measures the CPU time of long units and long segments, against the same words as separate sentences."""

import os
from pathlib import Path

from tests.benchmarks.engine import get_memory_options, time_cpu
from tests.benchmarks.learning import measure_command
from tests.tmx import write_tmx

from matchlight import Advisor, Match
from matchlight.core import limits
from matchlight.memory.memory import Memory
from matchlight.text.tokens import tokenize

LEARNED_UNITS = 10_000
TYPED_POSITIONS = 20


def measure(tmx, languages, units, held_out):
    """Return the metrics. `held_out` maps sources that are not in the memory to their translations."""
    advisor = Advisor.from_files(tmx, source_lang=languages[0], target_lang=languages[1], mt=[])
    return (
        measure_learning(units[-LEARNED_UNITS:], languages)
        | measure_long_request(advisor, held_out, tmx)
        | measure_form_lines(languages)
    )


def group_rows(rows, max_words):
    """Yield groups of consecutive `rows` in which no column has more than `max_words` tokens."""
    group, sizes = [], [0] * len(rows[0])
    for row in rows:
        row_sizes = [len(tokenize(text)) for text in row]
        if group and any(size + row_size > max_words for size, row_size in zip(sizes, row_sizes, strict=True)):
            yield group
            group, sizes = [], [0] * len(row)
        group.append(row)
        sizes = [size + row_size for size, row_size in zip(sizes, row_sizes, strict=True)]
    yield group


def join_columns(group):
    return tuple(map(" ".join, zip(*group, strict=True)))


def measure_learning(units, languages):
    def time_learning(training_units):
        return time_cpu(Memory.learn, training_units, languages=languages)[1]

    paragraphs, longest = ([*map(join_columns, group_rows(units, max_words))] for max_words in (600, 1500))
    return {
        "learn_sentences_s": time_learning(units),
        "learn_paragraphs_s": time_learning(paragraphs),
        "learn_ten_longest_s": time_learning(longest[:10]),
    }


def measure_long_request(advisor, held_out, tmx):
    """Time one segment of held-out sentences. Its five matches concatenate theirs, so every sentence differs."""
    searches = ((source, target, advisor.memory.search(source)) for source, target in held_out.items())
    rows = [
        (source, target, *(text for match in matches for text in (match.source, match.target)))
        for source, target, matches in searches
        if len(matches) == 5
    ]
    group = next(group_rows(rows, limits.MAX_SEGMENT_WORDS))

    def build_request(source, _, *texts):
        return source, [*map(Match, texts[::2], texts[1::2])]

    joined_texts = join_columns(group)
    (source, matches), target = build_request(*joined_texts), joined_texts[1]
    advisor.advise(*build_request(*rows[-1]))
    metrics = {
        "long_words": len(tokenize(source)),
        "long_colours_s": time_cpu(advisor.advise, source, matches, suggest=False)[1],
        "long_with_draft_s": time_cpu(advisor.advise, source, matches, drafts=[target])[1],
        "long_check_s": time_cpu(advisor.check, source, target)[1],
        "its_sentences_suggestion_s": sum(time_cpu(advisor.advise, *build_request(*row))[1] for row in group),
        "long_suggestion_s": time_cpu(advisor.advise, source, matches)[1],
    }
    # The first keystroke in a sentence decodes that sentence again, so time the second.
    keystroke_times = []
    for end in range(1, len(target), len(target) // TYPED_POSITIONS):
        advisor.advise(source, matches, typed=target[:end])
        keystroke_times.append(time_cpu(advisor.advise, source, matches, typed=target[: end + 1])[1])
    metrics["long_keystroke_ms"] = 1000 * sum(keystroke_times) / len(keystroke_times)
    line = {"source": source, "matches": [{"source": match.source, "target": match.target} for match in matches]}
    metrics["long_process_mb"] = measure_command(
        "advise", *get_memory_options(tmx, advisor.languages), requests=[line]
    )[1]
    edited = " ".join(word for position, word in enumerate(source.split(" ")) if position % 200)
    return metrics | {"long_few_changes_s": time_cpu(advisor.advise, edited, [Match(source, target)] * 5)[1]}


def measure_form_lines(languages):
    """Time a whole process on a form line with a dot leader, with five such lines in its memory."""
    metrics = {}
    for dot_count in 60, 450, 19_000:
        units = [
            (f"Name {'.' * (dot_count + extra_dots)} Date", f"Nombre {'.' * (dot_count + extra_dots)} Fecha")
            for extra_dots in range(1, 6)
        ]
        tmx = write_tmx(Path(os.environ["MATCHLIGHT_HOME"], f"form-{dot_count}.tmx"), units, languages)
        request = {"source": f"Surname {'.' * dot_count} Date"}
        metrics[f"form_{dot_count}_dots_s"], metrics[f"form_{dot_count}_dots_mb"] = measure_command(
            "advise", *get_memory_options(tmx, languages), requests=[request]
        )
    return metrics
