"""Builds the inputs of the verifier's table tests, and converts their results to text."""

from matchlight.qa.verify.aligned_match import AlignedMatch
from matchlight.qa.verify.verifier import Verifier
from matchlight.text.edits import find_differences
from matchlight.text.encoding import encode
from matchlight.text.languages import LanguagePair
from matchlight.text.tokens import tokenize


def parse_languages(pair):
    return LanguagePair(*pair.split("-"))


def build_match(pair, old_source, target, new_source, links="", glossaries=None):
    """Return an `AlignedMatch` with fixed word links, so that no test depends on the aligner.

    Identical tokens are linked. `links` adds pairs of lowercase words, as in "red=rojo car=coche".
    """
    old, translation, new = map(tokenize, (old_source, target, new_source))
    old_records, target_records, new_records = (
        encode([text]).items.copy() for text in (old_source, target, new_source)
    )
    word_pairs = [(word, word) for word in old.words if word in translation.words]
    for source_word, target_word in word_pairs + [link.split("=") for link in links.split()]:
        old_index, target_index = old.words.index(source_word), translation.words.index(target_word)
        old_records["link"][old_index], target_records["link"][target_index] = target_index, old_index
        old_records["confidence"][old_index] = target_records["confidence"][target_index] = 255
    verifier = Verifier(parse_languages(pair), glossaries=glossaries)
    differences = find_differences(old.words, new.words)
    return AlignedMatch(verifier, old, translation, new, old_records, target_records, new_records, differences)


def get_tokens(segment, indices):
    return [segment.get_token(index) for index in sorted(indices)]


def get_span_texts(segment, spans):
    return [segment.get_text(span.start, span.stop) for span in spans]


def describe_faults(faults, source, target):
    """Return the kind, side, text and expected text of each fault."""
    sides = {"source": source, "target": target}
    return [
        (fault.kind, fault.side, sides[fault.side].get_text(fault.start, fault.end), fault.expected) for fault in faults
    ]
