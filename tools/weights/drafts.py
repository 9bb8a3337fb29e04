"""Real drafts of a corpus's tasks: from a neural model, from Apertium, or from a sibling locale's translators."""

from collections.abc import Sequence
from contextlib import closing

from tools.weights import neural_mt, tuning
from tools.weights.corpora import Corpus
from tools.weights.manifest import NeuralModel

from matchlight.api.settings import Settings
from matchlight.core.errors import MatchlightError
from matchlight.providers.draft_context import DraftContext
from matchlight.providers.evidence import Evidence, open_evidence
from matchlight.text.languages import LanguagePair
from matchlight.text.tokens import tokenize
from matchlight.workflows.batches import Item


def generate_real_drafts(model: NeuralModel | None, job: tuple[Corpus, list[str]]) -> dict[str, str]:
    """Return drafts by source for `job`, which is a corpus and its sources. Most language pairs have none."""
    corpus, sources = job
    if model and (prompt := model.prompts.get("-".join(corpus.languages))):
        drafts = neural_mt.translate(neural_mt.fetch_model(model), prompt, sample_evenly(sources, tuning.NEURAL_DRAFTS))
    elif corpus.read_sibling:
        sibling_targets = dict(corpus.read_sibling())
        drafts = {source: sibling_targets.get(source, "") for source in sample_evenly(sources, tuning.OTHER_DRAFTS)}
    elif set(corpus.languages) == {"en", "es"}:
        with closing(open_apertium(corpus.languages)) as evidence:
            sampled = sample_evenly(sources, tuning.OTHER_DRAFTS)
            drafts = {source: draft.text for source in sampled for draft in evidence.get_drafts(source, DraftContext())}
    else:
        drafts = {}
    return {source: draft for source, draft in drafts.items() if tokenize(draft)}


def open_apertium(languages: LanguagePair) -> Evidence:
    evidence = open_evidence(languages, Settings(), mt=["apertium"])
    if evidence.problems:
        evidence.close()
        raise MatchlightError(" ".join(evidence.problems))
    return evidence


def sample_evenly(items: Sequence[Item], max_count: int) -> list[Item]:
    """Return up to `max_count` evenly spaced `items`."""
    count = min(max_count, len(items))
    return [items[index * len(items) // count] for index in range(count)]
