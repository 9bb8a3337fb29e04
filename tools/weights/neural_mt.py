"""Drafts from a small neural MT model. They are fluent and generic, like those of a translator's own MT."""

from collections.abc import Sequence
from pathlib import Path

from tools.weights import tuning
from tools.weights.inputs import verify_checksum
from tools.weights.manifest import NeuralModel

from matchlight.core.errors import MatchlightError
from matchlight.text.access_keys import strip_access_key
from matchlight.text.tokens import LONE_TAG, OPENING_TAG, classify_token, split_leading_whitespace, split_raw_tokens


def fetch_model(model: NeuralModel) -> Path:
    """Return the model's verified directory, downloading it from the hub unless the hub's cache has it."""
    try:
        from huggingface_hub import snapshot_download
    except ImportError as error:
        raise MatchlightError(f"{model.name} needs the `train` extra: pip install '.[train]'") from error
    directory = Path(snapshot_download(model.name, allow_patterns=["*.json", "spiece.model", "model.safetensors"]))
    verify_checksum(directory / "model.safetensors", model)
    return directory


def translate(directory: Path, prompt: str, sources: Sequence[str]) -> dict[str, str]:
    """Return greedy translations by source. A source with a character that the model lacks gets none."""
    import torch
    from transformers import AutoModelForSeq2SeqLM, AutoTokenizer

    torch.set_num_threads(1)  # each corpus has a process of its own
    tokenizer, model = AutoTokenizer.from_pretrained(directory), AutoModelForSeq2SeqLM.from_pretrained(directory)
    plain_texts = {source: _strip_markup(source) for source in sources}
    encodable = (source for source, text in plain_texts.items() if tokenizer.unk_token_id not in tokenizer.encode(text))
    ordered, drafts = sorted(encodable, key=len), {}
    for start in range(0, len(ordered), tuning.MT_BATCH_SIZE):
        batch = ordered[start : start + tuning.MT_BATCH_SIZE]
        inputs = tokenizer([prompt + plain_texts[source] for source in batch], return_tensors="pt", padding=True)
        outputs = model.generate(**inputs, num_beams=1, max_new_tokens=3 * inputs["input_ids"].shape[1] // 2)
        drafts |= dict(zip(batch, tokenizer.batch_decode(outputs, skip_special_tokens=True), strict=True))
    return drafts


def _strip_markup(source: str) -> str:
    parts = map(split_leading_whitespace, split_raw_tokens(strip_access_key(source)))
    return "".join(
        space if OPENING_TAG <= classify_token(token) <= LONE_TAG else space + token for space, token in parts
    )
