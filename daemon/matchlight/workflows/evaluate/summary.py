"""Runs a whole evaluation, the replay and the paper's experiment, and summarizes the replay for translators."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime

from matchlight.core.progress import ProgressCallback, ignore_progress
from matchlight.models.loading import load_hint_model
from matchlight.providers.evidence import Evidence
from matchlight.workflows.evaluate.experiment import EvaluationConfig, NoMatchesError, run_experiment
from matchlight.workflows.evaluate.replay import Replay, read_history, replay_history
from matchlight.workflows.evaluate.results import Evaluation, Proportion
from matchlight.workflows.train.datasets import Corpus

CONDITION_LABELS = "From scratch", "With fuzzy matches", "With Matchlight"
_MIN_JUDGED_WORDS = 100


def summarize_replay(replay: Replay) -> list[str]:
    """Return three paragraphs: the typing saved, the errors of the colours, and the method."""
    return [_describe_saving(replay), _describe_colour_errors(replay), _describe_method(replay)]


def _describe_saving(replay: Replay) -> str:
    remaining, remaining_with_matches = replay.remaining, replay.remaining_with_matches
    saved_words = round(float(f"{(remaining_with_matches - remaining) * replay.words:.2g}"))
    comparison = f"about {saved_words:,} words less to type" if saved_words > 0 else "no less to type"
    return (
        f"Matchlight would have saved you about {1 - remaining:.0%} of the typing, and fuzzy matches alone "
        f"{1 - remaining_with_matches:.0%}. In {replay.words:,} words, that is {comparison} than with the matches."
    )


def _describe_colour_errors(replay: Replay) -> str:
    green, red = replay.wrong_green, replay.wrong_red
    if green.total < _MIN_JUDGED_WORDS:
        return "There were too few close matches to say how often a green word is wrong."
    green_sentence = f"A green word was wrong, and you changed it, {_format_frequency(green)}."
    green_sentence = green_sentence if green.count else f"You kept all {green.total:,} green words."
    red_sentence = (
        f" A red word could have stayed {_format_frequency(red)}."
        if red.total >= _MIN_JUDGED_WORDS and red.count
        else ""
    )
    return green_sentence + red_sentence


def _format_frequency(proportion: Proportion) -> str:
    interval = (
        f", about once in {proportion.total / proportion.count:,.0f}"
        if 0 < 3 * proportion.count <= proportion.total
        else ""
    )
    return f"{proportion.percent:.1f}% of the time{interval}"


def _describe_method(replay: Replay) -> str:
    order = "in a random order, as the files have no dates that give one"
    if replay.times:
        first, last = (f"{datetime.fromtimestamp(timestamp, UTC):%Y-%m-%d}" for timestamp in replay.times)
        order = f"in the order of their dates ({first}{f' to {last}' if last != first else ''})"
    start = f"the {replay.before:,} units that were there before" if replay.before else "nothing"
    sample = f", and {replay.scored:,} of them scored" if replay.scored < replay.segments else ""
    return (
        f"{replay.segments:,} segments were translated again {order}{sample}. The memory began with {start}, "
        "and grew as they were done. Repetitions are left out, and so is the time to read and check a suggestion."
    )


@dataclass(frozen=True)
class Report:
    """A whole evaluation. Either part is None if the memory is too small for it."""

    replay: Replay | None
    experiment: Evaluation | None

    def summarize(self) -> list[str]:
        if self.replay is None:
            return ["There are too few translations to say how much typing Matchlight would have saved."]
        return summarize_replay(self.replay)


def evaluate_corpus(
    corpus: Corpus,
    other_domain: Sequence[Corpus],
    evidence: Evidence,
    config: EvaluationConfig,
    progress: ProgressCallback = ignore_progress,
) -> Report:
    """Run the replay and the experiment on `corpus`. Raise `NoMatchesError` if it is too small for both."""
    units = corpus.read(config.units, config.max_words, progress)
    other_units = [unit for other in other_domain for unit in other.read(config.units, config.max_words, progress)]
    model = load_hint_model(path=config.model)
    replay = replay_history(read_history(corpus, progress), corpus.languages, evidence, model, config.sample, progress)
    try:
        return Report(replay, run_experiment(units, other_units, corpus.languages, evidence, config, progress))
    except NoMatchesError:
        if replay is None:
            raise
        return Report(replay, None)
