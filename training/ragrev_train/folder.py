"""Reads and writes the files of a checkpoint in the Hugging Face layout."""

import json
import pickle
import shutil
from pathlib import Path
from typing import Any

import torch
from safetensors import SafetensorError
from safetensors.torch import load_file, save_file

from .parent import Refusal

Weights = dict[str, torch.Tensor]

CONFIG = "config.json"
TOKENIZER = "tokenizer.json"
SETTINGS = (CONFIG, "generation_config.json", "tokenizer_config.json", "chat_template.jinja", "ragrev-prompt.json")


def read_json(path: Path) -> dict[str, Any]:
    """Returns the object in a file, or an empty one if there is no such file."""
    if not path.exists():
        return {}
    try:
        value = json.loads(path.read_bytes())
    except ValueError as error:
        raise Refusal(f"{path} is not valid JSON: {error}") from error
    if not isinstance(value, dict):
        raise Refusal(f"{path} does not hold a JSON object")
    return value


def write_json(path: Path, value: object) -> None:
    partial = path.with_name(path.name + ".part")
    partial.write_text(json.dumps(value, indent=2) + "\n", encoding="utf-8")
    partial.replace(path)


def copy_settings(source: Path, destination: Path) -> None:
    if not (source / CONFIG).is_file():
        raise Refusal(f"{source} has no {CONFIG}, so it holds no checkpoint")
    destination.mkdir(parents=True, exist_ok=True)
    for name in SETTINGS:
        if (source / name).is_file():
            shutil.copyfile(source / name, destination / name)


def read_weights(source: Path) -> Weights:
    """Reads the tensors of a checkpoint, whole or in shards."""
    for stem, suffix in (("model", "safetensors"), ("pytorch_model", "bin")):
        if (whole := source / f"{stem}.{suffix}").is_file():
            return read_shard(whole)
        if shards := sorted(source.glob(f"{stem}-*-of-*.{suffix}")):
            if (count := int(shards[0].stem.rpartition("-")[2])) != len(shards):
                raise Refusal(f"{source} has {len(shards)} of its {count} files of weights; get the checkpoint again")
            return {name: tensor for shard in shards for name, tensor in read_shard(shard).items()}
    raise Refusal(f"{source} has neither model.safetensors nor pytorch_model.bin")


def read_shard(path: Path) -> Weights:
    try:
        # weights_only refuses a pickle that would run code.
        loaded = torch.load(path, map_location="cpu", weights_only=True) if path.suffix == ".bin" else load_file(path)
    except (pickle.UnpicklingError, SafetensorError, RuntimeError, EOFError, LookupError) as error:
        raise Refusal(f"{path} is damaged, or holds more than tensors; get the checkpoint again") from error
    if not isinstance(loaded, dict) or not all(isinstance(value, torch.Tensor) for value in loaded.values()):
        raise Refusal(f"{path} is not a table of tensors")
    return dict(loaded)


def write_weights(weights: Weights, destination: Path) -> None:
    """Writes model.safetensors. Tied tensors are written once, under the name of the embedding."""
    unique: dict[object, str] = {}
    for name in sorted(weights, key=lambda name: (name != "shared.weight", name.startswith("lm_head."), name)):
        tensor = weights[name]
        unique.setdefault((tensor.data_ptr(), tensor.shape, tensor.stride()), name)
    # Views of one storage are refused by safetensors, hence the copy.
    tensors = {name: weights[name].detach().to("cpu", copy=True).contiguous() for name in unique.values()}
    save_file(tensors, destination / "model.safetensors", metadata={"format": "pt"})
