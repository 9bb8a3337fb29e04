"""Training data for the next-word network, from simulated left-to-right typing of references."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from matchlight.engine.hints.methods import HintMethod
from matchlight.engine.suggest.follow.completer import PrefixCompleter
from matchlight.engine.suggest.merge.merging import DraftMerger
from matchlight.engine.suggest.merge.trust import EditRecord
from matchlight.engine.suggest.suggester import Suggester
from matchlight.models.loading import SuggestionModel
from matchlight.models.network import Network
from matchlight.text.encoding import BOUNDARY_ID, encode
from matchlight.text.tokens import tokenize
from matchlight.workflows.train import tuning
from matchlight.workflows.train.datasets import Task, TaskDecoder
from matchlight.workflows.train.fitting import TrainingSet


def generate_next_word_training_sets(
    hints: HintMethod, model: SuggestionModel, merging: Network, tasks: Sequence[Task], real_drafts: Mapping[str, str]
) -> Iterator[TrainingSet]:
    """Yield the labelled shortlist at each sampled keystroke: before a word, or after its first letters."""
    rng = np.random.default_rng(0)
    for task in tasks:
        draft = real_drafts.get(task.source) if rng.random() < tuning.TYPING_DRAFT_RATE else None
        if not (completer := _create_completer(TaskDecoder(task, hints, model), draft, merging)):
            continue
        reference = task.reference
        segment, records = tokenize(reference), encode([reference]).items
        expected_words = np.append(records["word"], BOUNDARY_ID)
        for index in sorted(rng.permutation(len(expected_words))[: tuning.POSITIONS_PER_TASK].tolist()):
            token = segment.get_token(index) if index < len(segment) else ""
            follows_space = bool(index and token and reference[segment.spans[index][0] - 1].isspace())
            follows_space &= rng.random() < tuning.TYPED_SPACE_RATE
            letter_count = min(int(rng.choice(tuning.PARTIAL_WORD_LENGTHS)), len(token))
            for partial_word in dict.fromkeys(["", token[:letter_count]]):
                if candidates := completer.find_candidates(
                    records[:index], partial_word, follows_space and rng.random() < tuning.TYPED_SPACE_RATE
                ):
                    votes, shortlist = candidates
                    features = completer.feature_extractor.compute_features(
                        votes, shortlist.records, shortlist.statistics, partial_word
                    )
                    labels = (shortlist.records["word"] == expected_words[index])[:, None]
                    yield TrainingSet.from_features(features, np.array([len(labels)]), labels, np.ones(1))


def _create_completer(decoder: TaskDecoder, draft_text: str | None, merging: Network) -> PrefixCompleter | None:
    draft, nbest_list = decoder.decode_with_draft(draft_text) if draft_text else (None, decoder.nbest_list)
    if not nbest_list.hypotheses:
        return None
    suggester = Suggester(nbest_list)
    merged = draft and DraftMerger(draft, nbest_list, EditRecord()).build_suggestion(merging, suggester.writer)
    return PrefixCompleter(
        nbest_list, suggester.writer, merged or suggester.select_suggestion(), [draft] if draft else []
    )
