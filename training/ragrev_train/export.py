"""Rewrites a checkpoint of an older layout as safetensors and tokenizer.json. No code of the checkpoint's is run."""

from pathlib import Path
from typing import Any

from tokenizers import AddedToken, Regex, Tokenizer, decoders, models, normalizers, pre_tokenizers, processors

from . import folder
from .parent import Refusal

# The control tokens that each family has when its files do not name them.
ROBERTA = {"cls_token": "<s>", "sep_token": "</s>", "unk_token": "<unk>", "pad_token": "<pad>", "mask_token": "<mask>"}
BERT = {"cls_token": "[CLS]", "sep_token": "[SEP]", "unk_token": "[UNK]", "pad_token": "[PAD]", "mask_token": "[MASK]"}
T5 = {"eos_token": "</s>", "unk_token": "<unk>", "pad_token": "<pad>"}


def export(source: Path, destination: Path) -> None:
    folder.copy_settings(source, destination)
    read_tokenizer(source).save(str(destination / folder.TOKENIZER))
    folder.write_weights(folder.read_weights(source), destination)


def read_tokenizer(source: Path) -> Tokenizer:
    """Builds the tokenizer from the files themselves: how transformers reads old ones changes between its versions."""
    if (source / folder.TOKENIZER).is_file():
        return Tokenizer.from_file(str(source / folder.TOKENIZER))
    config = folder.read_json(source / "tokenizer_config.json") | folder.read_json(source / "special_tokens_map.json")
    if (source / "vocab.json").is_file() and (source / "merges.txt").is_file():
        return byte_level(source, ROBERTA | config)
    if (source / "spiece.model").is_file():
        return unigram(source, T5 | config)
    if (source / "vocab.txt").is_file():
        return word_piece(source, BERT | config)
    raise Refusal(f"{source} has no tokenizer.json, vocab.json with merges.txt, spiece.model or vocab.txt")


def byte_level(source: Path, config: dict[str, Any]) -> Tokenizer:
    """The tokenizer of RoBERTa, which UniXcoder, CodeT5 and CodeReviewer share."""
    if not (kind := config.get("tokenizer_class") or "Roberta").startswith(("Roberta", "Bart")):
        raise Refusal(f"{source} has a {kind} but no tokenizer.json; choose a copy of the model that has one")
    tokenizer = Tokenizer(models.BPE.from_file(str(source / "vocab.json"), str(source / "merges.txt")))
    space = bool(config.get("add_prefix_space"))
    tokenizer.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=space)
    tokenizer.decoder = decoders.ByteLevel()
    add_tokens(tokenizer, source, config)
    end, start = marker(tokenizer, config["sep_token"]), marker(tokenizer, config["cls_token"])
    tokenizer.post_processor = processors.RobertaProcessing(end, start, add_prefix_space=space)
    return tokenizer


def unigram(source: Path, config: dict[str, Any]) -> Tokenizer:
    """The tokenizer of T5."""
    from sentencepiece import sentencepiece_model_pb2

    proto = sentencepiece_model_pb2.ModelProto()
    proto.ParseFromString((source / "spiece.model").read_bytes())
    if proto.trainer_spec.model_type != proto.trainer_spec.UNIGRAM:
        raise Refusal(f"{source / 'spiece.model'} is not a Unigram model; choose a copy with a tokenizer.json")
    pieces = [(piece.piece, piece.score) for piece in proto.pieces]
    known = {text for text, _ in pieces}
    sentinels = [f"<extra_id_{i}>" for i in reversed(range(config.get("extra_ids", 100)))]
    pieces += [(text, 0.0) for text in sentinels if text not in known]
    tokenizer = Tokenizer(models.Unigram(pieces, proto.trainer_spec.unk_id, proto.trainer_spec.byte_fallback))
    steps = [normalizers.Strip(), normalizers.Replace(Regex(" {2,}"), " ")]
    if table := proto.normalizer_spec.precompiled_charsmap:
        steps.insert(0, normalizers.Precompiled(table))
    tokenizer.normalizer = normalizers.Sequence(steps)
    tokenizer.pre_tokenizer = pre_tokenizers.Metaspace()
    tokenizer.decoder = decoders.Metaspace()
    tokenizer.add_special_tokens(sentinels)
    add_tokens(tokenizer, source, config)
    end = marker(tokenizer, config["eos_token"])
    tokenizer.post_processor = processors.TemplateProcessing(single=["$A", end[0]], special_tokens=[end])
    return tokenizer


def word_piece(source: Path, config: dict[str, Any]) -> Tokenizer:
    """The tokenizer of BERT."""
    tokenizer = Tokenizer(models.WordPiece.from_file(str(source / "vocab.txt"), unk_token=text(config["unk_token"])))
    tokenizer.normalizer = normalizers.BertNormalizer(
        lowercase=config.get("do_lower_case", True), strip_accents=config.get("strip_accents")
    )
    tokenizer.pre_tokenizer = pre_tokenizers.BertPreTokenizer()
    tokenizer.decoder = decoders.WordPiece()
    add_tokens(tokenizer, source, config)
    end, start = marker(tokenizer, config["sep_token"]), marker(tokenizer, config["cls_token"])
    tokenizer.post_processor = processors.BertProcessing(end, start)
    return tokenizer


def text(token: str | dict[str, Any]) -> str:
    return token if isinstance(token, str) else str(token["content"])


def marker(tokenizer: Tokenizer, token: str | dict[str, Any]) -> tuple[str, int]:
    if (number := tokenizer.token_to_id(text(token))) is None:
        raise Refusal(f"the vocabulary lacks its own control token {text(token)}")
    return text(token), number


def add_tokens(tokenizer: Tokenizer, source: Path, config: dict[str, Any]) -> None:
    """Adds the tokens that lie beyond the vocabulary, with the ids they had, and marks the control tokens."""
    named = [value for key, value in config.items() if key.endswith("_token") and isinstance(value, str | dict)]
    control = {text(token) for token in named + (config.get("additional_special_tokens") or [])}
    added = {number: content for content, number in folder.read_json(source / "added_tokens.json").items()}
    for number, token in config.get("added_tokens_decoder", {}).items():
        added[int(number)] = token["content"]
        if token.get("special"):
            control.add(token["content"])
    for number, content in sorted(added.items()):
        tokenizer.add_tokens([AddedToken(content, normalized=False, special=content in control)])
        if tokenizer.token_to_id(content) != number:
            raise Refusal(f"the added token {content} has id {number}, which does not follow the vocabulary's")
    tokenizer.add_special_tokens(sorted(token for token in control if tokenizer.token_to_id(token) is not None))
