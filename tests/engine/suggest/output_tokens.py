"""Builds output tokens without a phrase table, for the table tests of spacing and capitals."""

from functools import cache

from matchlight.engine.suggest.render.output_tokens import OutputToken, get_whitespace_at, is_initial_position
from matchlight.memory.memory import Memory
from matchlight.text.encoding import encode, get_generalized_ids
from matchlight.text.tokens import tokenize


@cache
def _learn_language_model(corpus):
    units = [(f"source {index}", target) for index, target in enumerate(corpus)]
    return Memory.learn(units).snapshot.target_language_model


def read_token(example, source_position, corpus=(), **fields):
    """Return the token between ‹ and › in `example`, with its counts in the target texts `corpus`.

    `fields` override the defaults, which are those of a token from a phrase of the memory.
    """
    segment = tokenize(example.replace("‹", "").replace("›", ""))
    index = segment.spans.index((example.index("‹"), example.index("›") - 1))
    word_ids = get_generalized_ids(encode([segment.text]).items)
    return OutputToken(
        text=segment.get_token(index),
        kind=segment.kinds[index],
        example_index=index,
        source_position=source_position,
        space_before=get_whitespace_at(segment, index),
        space_after=get_whitespace_at(segment, index + 1),
        counts=_learn_language_model(corpus).get_unigram_totals(word_ids)[index].tolist(),
        was_initial=is_initial_position(segment, index),
        **{"is_copy": False, "is_from_run": False, "keeps_case": False} | fields,
    )
