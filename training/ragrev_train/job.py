"""One run in a work folder: from job.json, base/ and the examples to model/ and training.json."""

import json
from pathlib import Path

import accelerate
import torch
import transformers
from accelerate import Accelerator, DistributedDataParallelKwargs
from accelerate.utils import gather_object

from . import folder
from .data import read_examples
from .loop import Loop, Settings
from .model import Generator
from .parent import Refusal

JOB_VERSION = 1


def choose_precision(wanted: str) -> str:
    cuda = torch.cuda.is_available()
    if wanted == "fp16" and not cuda:
        raise Refusal("--precision fp16 needs a GPU, and torch finds none")
    if wanted != "auto":
        return wanted
    if not cuda:
        return "fp32"
    # The activations of T5 can overflow fp16, so that is the last choice.
    return "bf16" if torch.cuda.is_bf16_supported(including_emulation=False) else "fp16"


def train(work: Path, *, estimate_only: bool) -> None:
    try:
        run(work, estimate_only)
    except torch.OutOfMemoryError as error:
        raise Refusal("the GPU ran out of memory; lower --batch-size and raise --accumulate to match") from error


def run(work: Path, estimate_only: bool) -> None:
    job = folder.read_json(work / "job.json")
    if job.get("version") != JOB_VERSION:
        raise Refusal(f"{work} holds no job.json of version {JOB_VERSION}")
    settings, precision = Settings(**job["settings"]), choose_precision(job["precision"])
    accelerator = Accelerator(
        cpu=not torch.cuda.is_available(),
        mixed_precision="no" if precision == "fp32" else precision,
        gradient_accumulation_steps=1,  # the loop accumulates, whatever Accelerate's own configuration says
        # Processes may run different numbers of batches in a step, so a forward pass must exchange nothing.
        kwargs_handlers=[DistributedDataParallelKwargs(broadcast_buffers=False)],
    )
    if accelerator.distributed_type not in ("NO", "MULTI_CPU", "MULTI_GPU"):
        raise Refusal(f"Accelerate is set up for {accelerator.distributed_type}; only data parallelism is supported")
    device = accelerator.device
    # cuDNN builds a plan for every shape of attention, and nearly every batch has a new one.
    torch.backends.cuda.enable_cudnn_sdp(False)
    examples, validation = read_examples(work / "train.jsonl"), read_examples(work / "validation.jsonl")
    if len(set(gather_object([json.dumps([job["settings"], len(examples), len(validation)])]))) > 1:
        raise Refusal("the machines differ in their settings or their examples; give each the same command")

    torch.manual_seed(settings.seed)  # for the first weights of LoRA
    model = Generator(work / "base", torch.bfloat16 if precision == "bf16" else torch.float32)
    loop = Loop(accelerator, model, settings, examples, validation)
    checkpoint = work / "checkpoint.pt"
    loop.resume(checkpoint)
    summary = {
        "device": torch.cuda.get_device_name(device) if device.type == "cuda" else "CPU",
        "precision": precision,
        "processes": accelerator.num_processes,
        "lora": not model.encoder_decoder,
    }
    seconds = loop.estimate()
    left = max(0.0, settings.max_seconds - loop.progress.seconds) if settings.max_seconds else seconds
    plan = {"step": loop.progress.step, "steps": loop.total, "seconds": min(seconds, left), "timed": left < seconds}
    loop.tell("plan", **summary, **plan)
    stopped = None if estimate_only else loop.run(checkpoint, job["checkpoint_seconds"])
    is_main = accelerator.is_main_process
    accelerator.wait_for_everyone()
    accelerator.end_training()
    if estimate_only or not is_main:
        return

    model.finish()
    probes = [model.probe(e.prompt, job["stop"], job["output_tokens"]) for e in validation[: job["probes"]]]
    model.save(work / "model")
    folder.write_json(work / "probes.json", probes)
    progress = loop.progress
    best = progress.history[progress.best()]
    summary |= {
        "steps": progress.step,
        "seconds": progress.seconds,
        "stopped": stopped,
        "best_step": best["step"],
        "validation_loss": best["validation_loss"],
        "history": progress.history,
        "libraries": {library.__name__: library.__version__ for library in (torch, transformers, accelerate)},
    }
    folder.write_json(work / "training.json", summary)
    checkpoint.unlink(missing_ok=True)
