"""Encodes tokens as fixed-size records. A word ID is a hash, so there is no vocabulary to build, store or load."""

import re
import struct
import unicodedata
from collections.abc import Iterable, Sequence
from functools import lru_cache

import numpy as np
import regex
from xxhash import xxh32_intdigest

from matchlight.core.arrays import RaggedArray
from matchlight.text import atoms, markup, tokens
from matchlight.text.access_keys import MARKERS, find_label_access_key
from matchlight.text.code_identity import get_code_stem
from matchlight.text.scripts import SINGLE_CHARACTER_SCRIPTS
from matchlight.text.tokens import NUMBER, WORD
from matchlight.text.values import Date, Quantity, Time, is_ambiguous, parse_value, to_ascii_digits

TOKEN_DTYPE = np.dtype([("word", "u4"), ("stem", "u4"), ("link", "i2"), ("confidence", "u1"), ("flags", "u1")])
"""The record of one token. `word` and `stem` are IDs. `link` is the position of the most probable aligned token in the
other language, and `confidence` is that link's probability scaled to 0-255.
"""

# The low three bits of `flags` hold the token kind.
KIND_MASK = 7
SPACED, CAPITAL, IDEOGRAPH = 8, 16, 32
NUMBER_FORM_MASK = 192
DECIMAL, GROUPED, DATE_OR_TIME = 64, 128, 192
"""Flags of a number token: the forms whose notation depends on the locale."""
ACCESS_KEY = 64
"""A flag of a word token."""
BOUNDARY_ID = 7
"""The word ID of the positions before the first token and after the last."""

STEM_LENGTH = 5
_IDEOGRAPH = regex.compile(f"[{SINGLE_CHARACTER_SCRIPTS}]")
_DIACRITIC_OR_MARKER = regex.compile(rf"[\u0300-\u036f\u0591-\u05c7\u064b-\u065f\u0640{MARKERS}]")
_TOKEN_STRUCT = struct.Struct("=IIhBB")
_MULTIWORD_ATOM_PREFILTER = re.compile(atoms.MULTIWORD_ATOM_PREFILTER)
_MAX_CHUNK_LENGTH, _MAX_CACHED_CHUNKS = 40, 300_000


@lru_cache(maxsize=1 << 14)
def strip_diacritics(word: str) -> str:
    """Return the folded `word` without accents, vowel points or access-key markers."""
    if word.isascii() and word.isalpha():
        return word
    return unicodedata.normalize("NFC", _DIACRITIC_OR_MARKER.sub("", unicodedata.normalize("NFD", word))) or word


def _compute_stem(word: str, kind: int) -> str:
    """Return the part of `word` that is invariant under inflection or, for an atom, under localisation."""
    if kind == WORD:
        return strip_diacritics(word)[:STEM_LENGTH]
    if kind == NUMBER:
        return _compute_number_stem(word)
    return get_code_stem(word, kind) if kind > NUMBER else word


def _compute_number_stem(word: str) -> str:
    """Return the digits of a number. A date's parts are sorted, and a time is converted to the 24-hour clock."""
    value = parse_value(word, "und")
    if isinstance(value, Date):
        return str(sorted(value.year_month_day))
    if isinstance(value, Time):
        return "".join([str(value.hour), *value.minutes_and_seconds]).removesuffix("00")
    return "".join(filter(str.isdecimal, to_ascii_digits(word))).lstrip("0")


def _classify_number_form(token: str) -> int:
    value = parse_value(token, "und")
    if isinstance(value, Quantity):
        return GROUPED if value.group_separator else DECIMAL if value.decimal_separator else 0
    if isinstance(value, Date | Time):
        return DATE_OR_TIME
    return GROUPED if is_ambiguous(token) else 0


def _hash_text(text: str) -> int:
    """Return a 32-bit hash above the IDs that are reserved for atom kinds and `BOUNDARY_ID`."""
    return max(xxh32_intdigest(text.encode(errors="surrogatepass")), BOUNDARY_ID + 1)


def _is_plain_word(text: str) -> bool:
    """Return whether `text` has only letters below U+0E00 (Thai), whose scripts separate words with spaces."""
    return text.isalpha() and (text.isascii() or max(text) < "\u0e00")


@lru_cache(maxsize=1 << 14)
def _encode_token(raw_token: str, markup_kind: int | None = None) -> bytes:
    """Return the packed `TOKEN_DTYPE` record, without a link, of a token with its leading whitespace."""
    whitespace, token = tokens.split_leading_whitespace(raw_token)
    if _is_plain_word(token) and whitespace in " ":
        word = tokens.fold_token(token)
        flags = WORD | (SPACED if whitespace else 0) | (CAPITAL if token[0].isupper() else 0)
        return _TOKEN_STRUCT.pack(_hash_text(word), _hash_text(strip_diacritics(word)[:STEM_LENGTH]), 0, 0, flags)
    _, word, kind = tokens.analyse_raw_token(raw_token, markup_kind)
    flags = kind | (SPACED if any(map(str.isspace, markup.decode_entities(whitespace))) else 0)
    if kind == WORD:
        flags |= CAPITAL if token.lstrip("_")[:1].isupper() else 0
        flags |= IDEOGRAPH if _IDEOGRAPH.match(token) else 0
        flags |= ACCESS_KEY if find_label_access_key(token) else 0
    elif kind == NUMBER:
        flags |= _classify_number_form(token)
    return _TOKEN_STRUCT.pack(_hash_text(word), _hash_text(_compute_stem(word, kind)), 0, 0, flags)


class BatchEncoder(dict[str, bytes]):
    """Encodes many texts. It caches the records of each space-delimited chunk, so most words skip the tokenizer."""

    def __init__(self) -> None:
        self._encode_token = lru_cache(maxsize=_MAX_CACHED_CHUNKS)(_encode_token.__wrapped__)

    def __missing__(self, chunk: str) -> bytes:
        if _is_plain_word(chunk):
            records = self._encode_token(f" {chunk}")
        elif chunk.endswith((",", ".", ";", ":", ")")) and _is_plain_word(chunk[:-1]):
            records = self[chunk[:-1]] + _encode_token(chunk[-1])
        else:
            records = self._encode_uncached(f" {chunk}")
        if len(chunk) <= _MAX_CHUNK_LENGTH:
            self[chunk] = records
        return records

    def _encode_uncached(self, text: str) -> bytes:
        raw_tokens, markup_kinds = tokens.split_with_markup(text)
        records = list(map(self._encode_token, raw_tokens))
        for index, kind in markup_kinds.items():
            records[index] = self._encode_token(raw_tokens[index], kind)
        return b"".join(records)

    def _encode_text(self, text: str) -> bytes | bytearray:
        needs_context = _MULTIWORD_ATOM_PREFILTER.search(text) or markup.may_have_markup(text)
        if needs_context or not text[:1].strip() or not text[0].isprintable():
            return self._encode_uncached(text)
        records = bytearray(b"".join(map(self.__getitem__, text.split(" "))))
        records[TOKEN_DTYPE.itemsize - 1] &= ~SPACED  # the first token's flags
        return records

    def encode(self, texts: Sequence[str]) -> RaggedArray:
        """Return a row of `TOKEN_DTYPE` records for each of `texts`."""
        if len(self) > _MAX_CACHED_CHUNKS:
            self.clear()
        return _to_ragged_array([*map(self._encode_text, texts)])


def encode(texts: Sequence[str]) -> RaggedArray:
    """Return a row of `TOKEN_DTYPE` records for each of `texts`.

    Results are cached, since a request encodes its few texts repeatedly. `BatchEncoder` is faster for many texts.
    """
    return _to_ragged_array([_encode_cached(text) for text in texts])


@lru_cache(maxsize=128)
def _encode_cached(text: str) -> bytes:
    markup_kinds = tokens.split_with_markup(text)[1] if markup.may_have_markup(text) else {}
    raw_tokens = tokens.tokenize(text).get_raw_tokens()
    return b"".join(map(_encode_token, raw_tokens, map(markup_kinds.get, range(len(raw_tokens)))))


def _to_ragged_array(records: Sequence[bytes | bytearray]) -> RaggedArray:
    return RaggedArray.from_lengths(
        [len(row) // TOKEN_DTYPE.itemsize for row in records], np.frombuffer(bytearray().join(records), TOKEN_DTYPE)
    )


def hash_word(word: str) -> int:
    """Return the word ID of the folded `word`."""
    return _hash_text(word)


def contains_word_id(words: Iterable[str], word_id: int) -> bool:
    """Return whether any of `words`, which are folded and alphabetic, hashes to `word_id`."""
    return word_id in map(xxh32_intdigest, map(str.encode, words))


def get_kinds(records: np.ndarray) -> np.ndarray:
    return records["flags"] & KIND_MASK


def is_atom(records: np.ndarray) -> np.ndarray:
    return get_kinds(records) >= NUMBER


def get_generalized_ids(records: np.ndarray, field: str = "word") -> np.ndarray:
    """Return each token's ID in `field`, with each atom replaced by its kind, so "page 3" matches "page 7"."""
    kind = get_kinds(records)
    return np.where(kind >= NUMBER, kind, records[field])


def get_next_values(values: np.ndarray, starts: np.ndarray) -> np.ndarray:
    """Return the value of each token's successor, or `BOUNDARY_ID` at a row's end. `starts` delimits the rows."""
    shifted = np.empty(len(values) + 1, values.dtype)
    shifted[:-1] = values
    shifted[starts] = BOUNDARY_ID
    return shifted[1:]


def get_previous_values(values: np.ndarray, starts: np.ndarray) -> np.ndarray:
    """Return the value of each token's predecessor, or `BOUNDARY_ID` at a row's start."""
    shifted = np.empty(len(values) + 1, values.dtype)
    shifted[1:] = values
    shifted[starts] = BOUNDARY_ID
    return shifted[:-1]


def pack_trigrams(first: np.ndarray, second: np.ndarray, third: np.ndarray) -> np.ndarray:
    """Pack three word IDs into uint64 keys that sort lexicographically, keeping their low 24, 20 and 20 bits."""
    keys = (first & 0xFFFFFF).astype(np.uint64) << np.uint64(20) | second & 0xFFFFF
    return keys << np.uint64(20) | third & 0xFFFFF
