"""The two shapes of generator: an encoder-decoder, tuned whole, and a decoder-only model, tuned with LoRA."""

import shutil
from pathlib import Path
from typing import Any

import torch
from transformers import AutoModelForCausalLM, AutoModelForSeq2SeqLM

from . import folder
from .data import Example, pad
from .parent import Refusal
from .prepare import is_encoder_decoder

IGNORED = -100
LORA_RANK = 16


class Generator:
    def __init__(self, base: Path, frozen_type: torch.dtype) -> None:
        """Loads a checkpoint. Weights that are trained are fp32, whatever it holds."""
        self.base = base
        self.config = folder.read_json(base / folder.CONFIG)
        self.encoder_decoder = is_encoder_decoder(self.config)
        kind = AutoModelForSeq2SeqLM if self.encoder_decoder else AutoModelForCausalLM
        self.network, loading = kind.from_pretrained(
            base,
            dtype=torch.float32 if self.encoder_decoder else frozen_type,
            local_files_only=True,
            trust_remote_code=False,
            output_loading_info=True,
        )
        if missing := sorted(loading["missing_keys"]):
            raise Refusal(f"the base model lacks {len(missing)} of its tensors, such as {missing[0]}")
        if not self.encoder_decoder:
            from peft import LoraConfig, get_peft_model

            lora = LoraConfig(r=LORA_RANK, lora_alpha=2 * LORA_RANK, lora_dropout=0.05, target_modules="all-linear")
            self.network = get_peft_model(self.network, lora)

    def trained(self) -> dict[str, torch.nn.Parameter]:
        return {name: weight for name, weight in self.network.named_parameters() if weight.requires_grad}

    def snapshot(self) -> folder.Weights:
        return {name: weight.detach().to("cpu", copy=True) for name, weight in self.trained().items()}

    def restore(self, snapshot: folder.Weights) -> None:
        with torch.no_grad():
            for name, weight in self.trained().items():
                weight.copy_(snapshot[name])

    def start_token(self) -> int:
        start = self.config.get("decoder_start_token_id")
        return int(self.config.get("pad_token_id") or 0 if start is None else start)

    def loss(self, network: torch.nn.Module, batch: list[Example], device: torch.device) -> torch.Tensor:
        """Returns the summed loss of the batch's target tokens. network is this model, wrapped or not."""
        if self.encoder_decoder:
            labels = pad([example.target for example in batch], IGNORED)
            ids = pad([example.prompt for example in batch], IGNORED)
            shifted = labels.roll(1, dims=1).clamp(min=0)
            shifted[:, 0] = self.start_token()
            inputs, options = {"decoder_input_ids": shifted}, {}
        else:
            # With the padding on the left every target is at the end, and the prompt needs no logits.
            labels = pad([example.target for example in batch], IGNORED, left=True)
            ids = pad([torch.cat([example.prompt, example.target[:-1]]) for example in batch], IGNORED, left=True)
            inputs = {"position_ids": ((ids != IGNORED).cumsum(1) - 1).clamp(min=0)}
            options = {"logits_to_keep": labels.shape[1]}
        inputs |= {"input_ids": ids.clamp(min=0), "attention_mask": (ids != IGNORED).long(), "labels": labels}
        if device.type == "cuda":  # a copy from pinned memory does not wait for the GPU
            inputs = {name: value.pin_memory().to(device, non_blocking=True) for name, value in inputs.items()}
        labels = inputs.pop("labels")
        logits = network(**inputs, **options, use_cache=False).logits
        return torch.nn.functional.cross_entropy(
            logits.flatten(0, 1).float(), labels.flatten(), ignore_index=IGNORED, reduction="sum"
        )

    @torch.no_grad()
    def probe(self, prompt: torch.Tensor, stop: list[int], limit: int, device: torch.device) -> list[dict[str, Any]]:
        """Decodes greedily, and returns the likeliest tokens at each step, the chosen one first."""
        ids = prompt.long()[None].to(device)
        inputs: dict[str, Any] = {"input_ids": ids, "logits_to_keep": 1}
        feed = "input_ids"
        if self.encoder_decoder:
            feed = "decoder_input_ids"
            inputs = {"encoder_outputs": self.network.get_encoder()(ids), feed: ids.new_tensor([[self.start_token()]])}
        steps: list[dict[str, Any]] = []
        while len(steps) < limit and not (steps and steps[-1]["tokens"][0] in stop):
            output = self.network(**inputs, use_cache=True)
            top = output.logits[0, -1].float().log_softmax(-1).topk(5)
            steps.append({"tokens": top.indices.tolist(), "log_probs": top.values.tolist()})
            inputs |= {feed: top.indices[None, :1], "past_key_values": output.past_key_values}
        return steps

    def save(self, destination: Path) -> None:
        """Writes a plain checkpoint with the base's own configuration. LoRA is merged, so training cannot go on."""
        if not self.encoder_decoder:
            self.network = self.network.merge_and_unload()
        partial = destination.with_name(destination.name + ".part")
        shutil.rmtree(partial, ignore_errors=True)
        folder.copy_settings(self.base, partial)
        types = {key: "float32" for key in ("dtype", "torch_dtype") if key in self.config}
        folder.write_json(partial / folder.CONFIG, self.config | types)
        shutil.copyfile(self.base / folder.TOKENIZER, partial / folder.TOKENIZER)
        folder.write_weights(self.network.state_dict(), partial)
        shutil.rmtree(destination, ignore_errors=True)
        partial.rename(destination)
