"""Compares phrase extraction with a reference implementation that handles one span of one sentence at a time."""

import random
from typing import NamedTuple

import numpy as np
import pytest

from matchlight.memory.alignment import tuning
from matchlight.memory.alignment.extraction import PhraseExtractor
from matchlight.text.encoding import encode

WORDS, ATOMS = ["ab", "cd", "ef", "gh"], ["7", "12", "<b>"]


class Token(NamedTuple):
    text: str
    link: int
    is_confident: bool


def generate_pair(rng):
    """Return a random pair whose links are near the diagonal. Most atoms have an equal atom on the other side."""
    texts = [rng.choices(WORDS, k=rng.choice([1, 3, 6, 9, 22])) for _ in range(2)]
    atom_links = {}
    for atom in rng.sample(ATOMS, rng.randrange(3)):
        relative_position = rng.random()
        for side in texts:
            side[int(relative_position * len(side))] = atom if rng.random() < 0.85 else rng.choice(ATOMS)
        atom_links[int(relative_position * len(texts[0]))] = int(relative_position * len(texts[1]))

    def create_tokens(words, other_words, fixed_links):
        diagonal_links = [
            index * len(other_words) // len(words) + rng.choice([-1, 0, 0, 0, 1]) for index in range(len(words))
        ]
        links = [
            fixed_links.get(index, min(max(link, 0), len(other_words) - 1)) for index, link in enumerate(diagonal_links)
        ]
        return [Token(text, link, rng.random() < density) for text, link in zip(words, links, strict=True)]

    density = rng.choice([0.15, 0.5, 0.9])
    return create_tokens(*texts, atom_links), create_tokens(
        *texts[::-1], {target: source for source, target in atom_links.items()}
    )


def encode_sentences(sentences):
    side = encode([" ".join(token.text for token in sentence) for sentence in sentences])
    tokens = [token for sentence in sentences for token in sentence]
    side.items["link"] = [token.link for token in tokens]
    side.items["confidence"] = [tuning.MIN_LINK_CONFIDENCE - (not token.is_confident) for token in tokens]
    return side


def get_confident_links(source, target):
    forward = {(index, token.link) for index, token in enumerate(source) if token.is_confident}
    return forward | {(token.link, index) for index, token in enumerate(target) if token.is_confident}


def extract_reference_span(source, target, start, end):
    links = get_confident_links(source, target)
    linked_positions = [target_index for source_index, target_index in links if start <= source_index < end]
    if not linked_positions or max(linked_positions) + 1 - min(linked_positions) > tuning.MAX_TARGET_PHRASE_LENGTH:
        return None
    first, last = min(linked_positions), max(linked_positions)
    if any(first <= target_index <= last and not start <= source_index < end for source_index, target_index in links):
        return None
    source_atoms = [(index, source[index].text) for index in range(start, end) if source[index].text in ATOMS]
    target_atoms = [(token.link, token.text) for token in target[first : last + 1] if token.text in ATOMS]
    return (first, last + 1) if sorted(target_atoms) == source_atoms else None


def list_reference_extensions(source, target, first, end):
    aligned = {target_index for _, target_index in get_confident_links(source, target)}
    unaligned = {index for index, token in enumerate(target) if index not in aligned and token.text not in ATOMS}
    before = after = 0
    while before < tuning.MAX_UNALIGNED_EXTENSION and first - before - 1 in unaligned:
        before += 1
    while after < tuning.MAX_UNALIGNED_EXTENSION and end + after in unaligned:
        after += 1
    return {(0, 0), (min(before, 1), 0), (before, 0), (0, min(after, 1)), (0, after)}


@pytest.mark.parametrize("seed", range(8))
def test_spans_agree_with_the_reference_implementation(seed):
    rng = random.Random(seed)
    pairs = [generate_pair(rng) for _ in range(40)]
    extractor = PhraseExtractor(*map(encode_sentences, zip(*pairs, strict=True)))
    starts, lengths, expected_minimal, expected_extended = [], [], [], []
    for row, (source, target) in enumerate(pairs):
        offset = extractor.target.starts[row]
        for start in range(len(source)):
            for end in range(start + 1, min(start + 7, len(source)) + 1):
                if span := extract_reference_span(source, target, start, end):
                    query_index, first, last = len(starts), span[0] + offset, span[1] + offset
                    expected_minimal.append((query_index, first, last, 0, 0))
                    for before, after in list_reference_extensions(source, target, *span):
                        expected_extended.append((query_index, first - before, last + after, before, after))
                starts.append(extractor.source.starts[row] + start)
                lengths.append(end - start)

    spans = extractor.extract_minimal_spans(np.array(starts), np.array(lengths))
    assert 50 < len(expected_minimal) < len(starts) and len(expected_extended) > len(expected_minimal)
    assert list(zip(*spans, strict=True)) == expected_minimal
    assert sorted(zip(*extractor.extend_over_unaligned(spans), strict=True)) == sorted(expected_extended)


def test_a_phrase_hash_depends_on_its_words_and_the_order_of_its_atoms():
    def compute_key(source, target, links):
        source_tokens = [Token(text, 0, False) for text in source.split()]
        target_tokens = [Token(text, link, True) for text, link in zip(target.split(), links, strict=True)]
        extractor = PhraseExtractor(encode_sentences([source_tokens]), encode_sentences([target_tokens]))
        return extractor.hash_target_phrases(np.array([0]), np.array([len(links)]), np.array([0])).item()

    reference_key = compute_key("7 de 12", "7 of 12", [0, 1, 2])
    assert reference_key == compute_key("3 de 5", "3 Of 5", [0, 1, 2])
    assert reference_key != compute_key("7 de 12", "12 of 7", [2, 1, 0])
    assert reference_key != compute_key("7 de 12", "7 from 12", [0, 1, 2])
    assert reference_key != compute_key("7 de 12", "of 7 12", [1, 0, 2])
