"""The two shapes of generator: an encoder-decoder, tuned whole, and a decoder-only model, tuned with LoRA."""

import shutil
from pathlib import Path
from typing import Any

import torch
from transformers import AutoModelForCausalLM, AutoModelForSeq2SeqLM, GenerationConfig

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

    def finish(self) -> None:
        """Makes this a plain model in full precision, with LoRA merged. It cannot be trained further."""
        # Accelerate's own unwrapping of mixed precision strips the decorators of transformers too.
        vars(self.network).pop("forward", None)
        self.network.float().eval()
        if not self.encoder_decoder:
            self.network = self.network.merge_and_unload()

    def probe(self, prompt: torch.Tensor, stop: list[int], limit: int) -> dict[str, Any]:
        """Decodes greedily. The margins say by how much each choice, the stop included, led the next best."""
        # The checkpoint's own settings might sample, or penalise repetition.
        self.network.generation_config = GenerationConfig(
            max_new_tokens=limit,
            eos_token_id=stop,
            pad_token_id=stop[0],
            decoder_start_token_id=self.start_token() if self.encoder_decoder else None,
            use_cache=True,
            output_logits=True,
            return_dict_in_generate=True,
        )
        ids = prompt.long()[None].to(self.network.device)
        output = self.network.generate(input_ids=ids, attention_mask=torch.ones_like(ids))
        top = torch.cat(output.logits).float().log_softmax(-1).topk(2).values
        tokens = [token for token in output.sequences[0, -len(top) :].tolist() if token not in stop]
        margins = top[:, 0] - top[:, 1]
        return {"tokens": tokens, "log_probs": top[: len(tokens), 0].tolist(), "margins": margins.tolist()}

    def save(self, destination: Path) -> None:
        """Writes a plain checkpoint with the base's own configuration."""
        partial = destination.with_name(destination.name + ".part")
        shutil.rmtree(partial, ignore_errors=True)
        folder.copy_settings(self.base, partial)
        types = {key: "float32" for key in ("dtype", "torch_dtype") if key in self.config}
        folder.write_json(partial / folder.CONFIG, self.config | types)
        shutil.copyfile(self.base / folder.TOKENIZER, partial / folder.TOKENIZER)
        folder.write_weights(self.network.state_dict(), partial)
        shutil.rmtree(destination, ignore_errors=True)
        partial.rename(destination)
