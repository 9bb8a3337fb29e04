"""Prepares a segment for an MT draft, and validates the service's reply.

Validation decides only whether a reply can be a translation. Whether it is correct is left to the verifier.
"""

import hashlib
import json
import re
from collections import Counter
from itertools import groupby
from typing import NamedTuple

import regex

from matchlight.providers import tuning
from matchlight.providers.draft_context import DraftContext
from matchlight.providers.services.base import Service, replace_control_characters
from matchlight.text.languages import get_primary_language
from matchlight.text.punctuation import QUESTION_MARKS
from matchlight.text.tokens import LONE_TAG, OPENING_TAG, WORD, Segment, tokenize

_NO_BREAK_SPACE = re.compile("([\u00a0\u202f])")
_INLINE_OBJECT_TAG = re.compile(r"<(?!t\d).*/>|<br>")
"""A tag with content, such as a line break or a field. In a Word file, <t1/> only changes the formatting."""
_IDEOGRAPH, _SYLLABLE = regex.compile(r"\p{Han}"), regex.compile(r"[\p{Hiragana}\p{Katakana}\p{Hangul}\p{Ethiopic}]")
_FINAL_QUESTION_MARK = regex.compile(rf"[{QUESTION_MARKS}][\s!\"'”»)]*$")
_QUESTION_MARK = regex.compile(rf"[{QUESTION_MARKS}]")
_LANGUAGES_WITHOUT_QUESTION_MARK = frozenset(["am", "el", "hy", "ja", "km", "lo", "my", "th"])
"""Languages whose questions end with another mark, or with none."""
_REASONING_TAG = regex.compile(r"</?think(?:ing)?>")


def _has_words(segment: Segment) -> bool:
    return WORD in segment.kinds


def _normalize_whitespace(text: str) -> str:
    """Return `text` as one line with single spaces. No-break spaces are kept, for French and for numbers."""
    parts = _NO_BREAK_SPACE.split(text)
    parts[::2] = map(replace_control_characters, parts[::2])
    return re.sub(" +", " ", "".join(parts)).strip()


def strip_tags(text: str) -> str:
    """Return `text` without tags, which services corrupt and charge for. A tag between two words leaves a space."""
    segment, output, offset = tokenize(text), "", 0
    for is_tag, run in groupby(range(len(segment)), lambda index: _is_tag(segment, index)):
        if is_tag:
            indices = list(run)
            start, end = segment.spans[indices[0]][0], segment.spans[indices[-1]][1]
            output += text[offset:start]
            before, after = output[-1:], text[end : end + 1]
            # Formatting may change inside a word, as in "<b0>S</b0>ave".
            is_object = any(_INLINE_OBJECT_TAG.fullmatch(segment.get_token(index)) for index in indices)
            is_word_break = is_object or after.isupper() and not before.isupper()
            has_space = len(text[start:end].split()) > 1
            if has_space or is_word_break and after.isalnum() and (before.isalnum() or before in ".,:;!?"):
                output += " "
            offset = end
    return _normalize_whitespace(output + text[offset:])


def _strip_mismatched_tags(draft: str, source: str) -> str:
    """Return `draft` unchanged if it has exactly the tags of `source`, and otherwise without any tags."""
    return draft if _count_tags(draft) == _count_tags(source) else strip_tags(draft)


def _count_tags(text: str) -> Counter[str]:
    segment = tokenize(text)
    return Counter(segment.get_token(index) for index in range(len(segment)) if _is_tag(segment, index))


def _is_tag(segment: Segment, index: int) -> bool:
    return OPENING_TAG <= segment.kinds[index] <= LONE_TAG


class _ChatTopic:
    """A topic that shows that a model is chatting instead of translating, unless the source has it too.

    Both arguments are space-separated patterns for the start of a word, with "_" for a space. `ambiguous_keywords` also
    have unrelated senses, so they are searched for only in the source.
    """

    def __init__(self, keywords: str, ambiguous_keywords: str = "") -> None:
        self._reply_pattern = self._compile_pattern(keywords)
        self._source_pattern = self._compile_pattern(f"{keywords} {ambiguous_keywords}")

    def is_introduced(self, source: str, reply: str) -> bool:
        """Return whether `reply` mentions the topic although `source` does not."""
        return bool(self._reply_pattern.search(reply)) and not self._source_pattern.search(source)

    @staticmethod
    def _compile_pattern(keywords: str) -> regex.Pattern[str]:
        alternatives = "|".join(keywords.split()).replace("_", r"\s")
        return regex.compile(rf"(?<![\p{{Latin}}\p{{Cyrillic}}])(?:{alternatives})", regex.IGNORECASE)


_CHAT_TOPICS = (
    _ChatTopic(
        r"translat(?!ion_memor) tradu[ciktzç] übersetzung vertaling översättning oversættelse tłumaczenie çeviri"
        r" вот_перевод 翻[訳译譯] [译譯]文 번역",
        r"\w*translat tradot \w*übersetz vertaa?l overs[æeaä]t översatt kään[nt] \w*tłumacz przekład p[řr]e[kl][lo]"
        r" fordít çevir перев перекла прев[оеё] prev[oa][dj] μετ[άα]φρ ترجم תרג अनुवाद \w*terjemah dịch แปล [訳译譯]",
    ),
    _ChatTopic(
        r"sorry i_apologi[sz]e lo_siento désolé es_tut_mir_leid mi_dispiace desculpe sinto_muito het_spijt_me"
        r" przepraszam извините 抱歉 [对對]不起",
        r"apolog regret unfortunately afraid pardon excus oops sentimos lament disculp desculp perd[oó]n desafortunad"
        r" desgracia malheureus navré leid entschuldig bedau verzeih dispiac spiacent scus purtroppo infelizmente spijt"
        r" helaas przykro niestety извин сожал прости вибач 申し訳 すみません ごめん 残念 죄송 미안 آسف عذر",
    ),
    _ChatTopic(
        r"as_an_ai\b language_model modelo_de_l[ei]ngua modèle_de_lang sprachmodell 言語モデル [语語]言模型",
        r"(?:ai|ia|ki|llm)s?\b \w*sprachmodell modell[oi]_(?:di_)?lingu modelos_de_l[ei]ngua modèles_de_lang",
    ),
    _ChatTopic(
        r"i(?:_can(?:no|['’])t|_won['’]t|(?:_am|['’]m)_(?:unable|not_able)_to)_(?:assist|help|comply|fulfill?)"
        r"_(?:with_)?th(?:at|is)\b"
    ),
)


def is_plausible_translation(source: str, reply: str) -> bool:
    """Return whether `reply` has words, is not an echo of `source`, and has a plausible length."""
    source, reply = strip_tags(source), strip_tags(reply)
    source_length, reply_length = _compute_alphabetic_length(source), _compute_alphabetic_length(reply)
    min_length, max_length = sorted((source_length, reply_length))
    if max_length > tuning.MAX_LENGTH_RATIO * min_length + tuning.LENGTH_SLACK:
        return False
    segment, draft = tokenize(source), tokenize(reply)
    return _has_words(draft) and (draft.words != segment.words or segment.kinds.count(WORD) < tuning.MIN_ECHO_WORDS)


def is_chat_reply(source: str, reply: str, language: str) -> bool:
    """Return whether `reply`, in `language`, refuses, comments, reasons or answers a question. `source` is one line."""
    if len(reply.strip().splitlines()) > 1 or _REASONING_TAG.search(reply) and not _REASONING_TAG.search(source):
        return True
    is_question = (
        _FINAL_QUESTION_MARK.search(strip_tags(source))
        and get_primary_language(language) not in _LANGUAGES_WITHOUT_QUESTION_MARK
    )
    if is_question and not _QUESTION_MARK.search(reply):
        return True
    return any(topic.is_introduced(source, reply) for topic in _CHAT_TOPICS)


def _compute_alphabetic_length(text: str) -> int:
    """Return the length of `text`, counting an ideograph as three letters and a syllable as two."""
    return len(text) + 2 * len(_IDEOGRAPH.findall(text)) + len(_SYLLABLE.findall(text))


class DraftRequest(NamedTuple):
    """The text and the context that are sent for one draft."""

    text: str
    context: DraftContext

    def compute_cache_keys(self) -> list[str]:
        """Return one key for each context match, made from the text, the terms and that match without its hints.

        A cached draft stays valid while the terms are the same and any of its matches remains. So it is not requested
        again as the memory grows, and a draft in one client's style is not reused for another client.
        """
        matches: list[tuple[str, ...]] = [(match.source, match.target) for match in self.context.matches]
        return [
            hashlib.sha256(json.dumps([self.text, self.context.terms, *match]).encode()).hexdigest()
            for match in matches or [()]
        ]


def build_draft_request(service: Service, source: str, context: DraftContext) -> DraftRequest | None:
    """Return the request for `source`, or None if it has no words or is too long.

    Only a language model receives the tags and `context`.
    """
    if len(source) > tuning.MAX_DRAFT_LENGTH or not _has_words(tokenize(source)):
        return None
    if service.is_language_model:
        return DraftRequest(_normalize_whitespace(source), context)
    return DraftRequest(strip_tags(source), DraftContext())


def validate_reply(service: Service, request: DraftRequest, reply: str) -> str:
    """Return `reply` normalized as a draft, or "" if it is not a translation."""
    if not is_plausible_translation(request.text, reply):
        return ""
    if service.is_language_model and is_chat_reply(request.text, reply, service.languages.target):
        return ""
    return _strip_mismatched_tags(_normalize_whitespace(reply), request.text)
