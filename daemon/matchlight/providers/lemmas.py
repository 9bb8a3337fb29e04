"""Dictionary lemmas from simplemma. A language takes 0.1 to 2 s and up to 50 MB to load, so it is loaded on demand."""

import threading
from functools import cache
from typing import TYPE_CHECKING

from matchlight.text.languages import get_primary_language

if TYPE_CHECKING:
    from simplemma.strategies import DefaultStrategy

_LANGUAGE_ALIASES = {"bs": "hbs", "hr": "hbs", "sr": "hbs", "no": "nb", "fil": "tl"}
_FINAL_LETTERS = dict(zip("σכמנפצ", "ςךםןףץ", strict=True))
_MAX_WORD_LENGTH = 60
_load_lock = threading.Lock()


class Lemmatizer:
    """Looks up folded words of one language. For a language without a dictionary, every word is unknown."""

    def __init__(self, language: str) -> None:
        primary_language = get_primary_language(language)
        self._language = _LANGUAGE_ALIASES.get(primary_language, primary_language)

    def load_dictionary(self) -> "DefaultStrategy | None":
        """Return the language's dictionary, or None if it has none. Concurrent first calls load it once."""
        with _load_lock:
            return _load_strategy(self._language)

    def find_lemmas(self, word: str) -> set[str]:
        """Return the unfolded lemmas of `word`. An unknown word is decomposed into known parts, if possible."""
        if not (strategy := self.load_dictionary()) or len(word) > _MAX_WORD_LENGTH:
            return set()
        lemmas = (strategy.get_lemma(spelling, self._language) for spelling in self._list_spellings(word))
        return set(filter(None, lemmas))

    def is_known(self, word: str) -> bool:
        """Return whether the dictionary lists `word`, as a lemma or as an inflected form."""
        strategy = self.load_dictionary()
        return strategy is not None and any(
            strategy.is_dictionary_member(spelling, self._language) for spelling in self._list_spellings(word)
        )

    def _list_spellings(self, word: str) -> list[str]:
        """Undo folding: restore a final letter form, and add a German noun's capital ("Räder" is not "räder")."""
        word = word[:-1] + _FINAL_LETTERS.get(word[-1:], word[-1:])
        return [word, word.capitalize()] if self._language == "de" else [word]


@cache
def _load_strategy(language: str) -> "DefaultStrategy | None":
    from simplemma.strategies import DefaultStrategy
    from simplemma.strategies.dictionaries.dictionary_factory import SUPPORTED_LANGUAGES

    if language not in SUPPORTED_LANGUAGES:
        return None
    strategy = DefaultStrategy(low_memory=True)
    strategy.is_dictionary_member("a", language)  # reads the file
    return strategy
