"""Makes a checkpoint ready for training: in today's layout, and able to spell the paper's prompts and Java."""

import json
import statistics
import string
from pathlib import Path

import torch
from tokenizers import Tokenizer

from . import folder
from .export import read_tokenizer

SEPARATORS = ["[nsep]", "[csep]"]
EMBEDDINGS = ("shared.weight", "embed_tokens.weight", "lm_head.weight")
WORD_START = "▁"


def prepare(source: Path, destination: Path) -> None:
    folder.copy_settings(source, destination)
    config = folder.read_json(source / folder.CONFIG)
    tokenizer, weights = read_tokenizer(source), folder.read_weights(source)
    # A decoder-only model is prompted in chat form, and LoRA would not train new embeddings.
    if is_encoder_decoder(config):
        before = tokenizer.get_vocab_size()
        tokenizer = with_ascii(tokenizer)
        tokenizer.add_special_tokens(SEPARATORS)
        if (after := tokenizer.get_vocab_size()) > before:
            config["vocab_size"] = add_rows(weights, before, after)
            folder.write_json(destination / folder.CONFIG, config)
    tokenizer.save(str(destination / folder.TOKENIZER))
    folder.write_weights(weights, destination)


def is_encoder_decoder(config: dict[str, object]) -> bool:
    return bool(config.get("is_encoder_decoder", config.get("model_type") == "t5"))


def with_ascii(tokenizer: Tokenizer) -> Tokenizer:
    """Adds the characters that a Unigram vocabulary lacks: T5's has no braces and no "<".

    They become ordinary pieces, since an added token would gain a space after it when decoded.
    """
    spec = json.loads(tokenizer.to_str())
    model = spec["model"]
    if model["type"] != "Unigram" or model.get("byte_fallback"):
        return tokenizer
    known = tokenizer.get_vocab()
    missing = [char for char in string.punctuation + string.digits + string.ascii_letters if char not in known]
    if not missing:
        return tokenizer
    pieces = model["vocab"]
    score = statistics.median(score for _, score in pieces)
    # Added tokens are numbered after the pieces, and must keep their ids.
    pieces += [[tokenizer.id_to_token(number), score] for number in range(len(pieces), len(known))]
    pieces += [[piece, score] for char in missing for piece in (char, WORD_START + char) if piece not in known]
    return Tokenizer.from_str(json.dumps(spec))


def add_rows(weights: folder.Weights, first: int, end: int) -> int:
    """Gives the tokens from first to end embeddings near the mean, and returns the number of rows."""
    grown: dict[int, torch.Tensor] = {}
    rows = end
    for name in [name for name in weights if name.endswith(EMBEDDINGS)]:
        old = weights[name]
        if old.data_ptr() not in grown:  # tied tensors stay tied
            used = old[:first].float()
            noise = torch.randn(end - first, old.shape[1], generator=torch.Generator().manual_seed(0))
            fresh = used.mean(0) + noise * used.std(0) / 2
            grown[old.data_ptr()] = torch.cat([old[:first], fresh.to(old.dtype), old[end:]])
        rows = len(grown[old.data_ptr()])
    weights.update({name: grown[old.data_ptr()] for name, old in weights.items() if old.data_ptr() in grown})
    return rows
