"""The training loop: the schedule, validation, early stopping and checkpoints, on one process or several."""

import contextlib
import math
import os
import pickle
import time
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

import torch
from accelerate import Accelerator
from accelerate.utils import broadcast_object_list

from .data import Example, chunks, epoch_steps, length
from .model import Generator
from .parent import Refusal, tell

WARM_UP = 0.1
CLIP = 1.0
CHECKPOINT_VERSION = 1


@dataclass(frozen=True)
class Settings:
    learning_rate: float
    weight_decay: float
    batch_size: int
    accumulate: int
    epochs: int
    patience: int
    seed: int
    # Zero leaves each of these unset.
    max_steps: int
    max_seconds: float
    validate_every: int


@dataclass
class Progress:
    step: int = 0
    seconds: float = 0.0
    # One entry for each validation, the first from before any training.
    history: list[dict[str, Any]] = field(default_factory=list)

    def best(self) -> int:
        return min(range(len(self.history)), key=lambda i: self.history[i]["validation_loss"])


def rate_factor(done: float) -> float:
    """The linear schedule, given the share of the run that is done."""
    return max(0.0, min(done / WARM_UP, (1 - done) / (1 - WARM_UP)))


class Loop:
    def __init__(
        self,
        accelerator: Accelerator,
        model: Generator,
        settings: Settings,
        examples: list[Example],
        validation: list[Example],
    ) -> None:
        self.accelerator, self.model, self.settings = accelerator, model, settings
        self.examples, self.validation = examples, sorted(validation, key=length)
        self.step_size = settings.batch_size * settings.accumulate
        self.epoch_length = math.ceil(len(examples) / self.step_size)
        self.total = min(settings.epochs * self.epoch_length, settings.max_steps or 2**63)
        self.validate_every = settings.validate_every or self.epoch_length
        self.progress = Progress()
        self.best_weights: dict[str, torch.Tensor] = {}

        model.network.to(accelerator.device)
        self.weights = list(model.trained().values())
        groups = [
            {"params": [w for w in self.weights if w.ndim > 1], "weight_decay": settings.weight_decay},
            {"params": [w for w in self.weights if w.ndim <= 1], "weight_decay": 0.0},
        ]
        optimizer = torch.optim.AdamW([group for group in groups if group["params"]], fused=True)
        self.network, self.optimizer = accelerator.prepare(model.network, optimizer)
        # The loss and tokens since the last validation stay on the device, so that no step waits for it.
        self.sums = torch.zeros(2, dtype=torch.float64, device=accelerator.device)

    def tell(self, event: str, **fields: object) -> None:
        if self.accelerator.is_local_main_process:
            tell(event, **fields)

    def share(self, examples: list[Example]) -> list[list[Example]]:
        """Returns this process's batches of some examples."""
        mine = examples[self.accelerator.process_index :: self.accelerator.num_processes]
        return chunks(mine, self.settings.batch_size)

    def time_batch(self, batch: list[Example]) -> float:
        """Returns the seconds that an example of the batch takes, forward and backward. No weight changes."""
        start = time.monotonic()
        loss = self.model.loss(self.network, batch, self.accelerator.device)
        self.accelerator.backward(loss)
        loss.item()  # waits for the device
        self.network.zero_grad()
        return (time.monotonic() - start) / len(batch)

    def estimate(self) -> float:
        """Times batches of typical length, and returns the seconds that the remaining steps should take."""
        ordered, processes = sorted(self.examples, key=length), self.accelerator.num_processes
        size = min(self.settings.batch_size, math.ceil(self.step_size / processes))
        mean = sum(map(length, ordered)) / len(ordered)
        typical = sorted(ordered, key=lambda example: abs(length(example) - mean))[:size]
        self.network.train()
        # The first batch warms up. A GPU gets the longest: if its memory is too small, that should show now.
        on_gpu = self.accelerator.device.type == "cuda"
        self.time_batch(ordered[-size:] if on_gpu else ordered[:1])
        each = self.time_batch(typical[:2])
        # Whole batches are faster for each example, and are timed unless the wait would be long.
        if broadcast_object_list([on_gpu or each * size < 2])[0]:
            each = min(self.time_batch(typical) for _ in range(3))
        steps = self.total - self.progress.step
        validations = math.ceil(steps / self.validate_every) + (not self.progress.history)
        # Validation has no backward pass, which is two thirds of the work.
        work = steps * len(ordered) / self.epoch_length + validations * len(self.validation) / 3
        return float(each * work / processes)

    def run(self, checkpoint: Path, checkpoint_seconds: float) -> str:
        """Trains, leaves the best weights in the model, and returns why it stopped."""
        progress, settings = self.progress, self.settings
        if not progress.history:
            self.validate()
        started = time.monotonic() - progress.seconds
        began = saved = told = time.monotonic()
        first_step = progress.step
        steps: list[list[Example]] = []
        while not (reason := self.reason_to_stop()):
            epoch, position = divmod(progress.step, self.epoch_length)
            if position == 0 or not steps:
                steps = epoch_steps(self.examples, self.step_size, settings.seed, epoch)
            self.take_step(steps[position])
            progress.step += 1
            progress.seconds = time.monotonic() - started
            if settings.max_seconds and self.accelerator.num_processes > 1:  # all must stop at the same step
                progress.seconds = broadcast_object_list([progress.seconds])[0]
            if time.monotonic() - told > 1:
                told = time.monotonic()
                if self.accelerator.scaler is None:  # which would skip a step that overflowed
                    self.check_finite(self.sums[0].item())
                self.tell("progress", steps=progress.step - first_step, seconds=int(told - began))
            if progress.step % self.validate_every == 0 or self.done() >= 1:
                self.validate()
            if time.monotonic() - saved >= checkpoint_seconds and not self.reason_to_stop():
                self.save(checkpoint)
                saved = time.monotonic()
        self.model.restore(self.best_weights)
        return reason

    def done(self, ahead: float = 0) -> float:
        """The share of the run that is done. A time budget compresses the schedule, so that the rate still decays."""
        by_time = self.progress.seconds / self.settings.max_seconds if self.settings.max_seconds else 0.0
        return max((self.progress.step + ahead) / self.total, by_time)

    def reason_to_stop(self) -> str:
        if self.progress.step >= self.total:
            return "max_steps" if self.total == self.settings.max_steps else "epochs"
        if self.done() >= 1:
            return "max_time"
        if 0 < self.settings.patience <= len(self.progress.history) - 1 - self.progress.best():
            return "no_gain"
        return ""

    def take_step(self, examples: list[Example]) -> None:
        accelerator = self.accelerator
        # Seeding each step makes dropout the same after a resume.
        torch.manual_seed(hash((self.settings.seed, self.progress.step, accelerator.process_index)) % 2**63)
        for group in self.optimizer.param_groups:
            group["lr"] = self.settings.learning_rate * rate_factor(self.done(ahead=0.5))
        # Gradients are averaged over processes, and each target token of the step should weigh the same.
        weight = accelerator.num_processes / sum(example.target.numel() for example in examples)
        batches = self.share(examples)
        if not batches:  # a process with nothing to do must still join the exchange
            batches, weight = [examples[:1]], 0.0
        for batch in batches:
            with contextlib.nullcontext() if batch is batches[-1] else accelerator.no_sync(self.network):
                loss = self.model.loss(self.network, batch, accelerator.device)
                accelerator.backward(loss * weight)
            if weight:
                self.sums[0] += loss.detach()
                self.sums[1] += sum(example.target.numel() for example in batch)
        accelerator.clip_grad_norm_(self.weights, CLIP)
        self.optimizer.step()
        self.optimizer.zero_grad()

    def check_finite(self, loss: float) -> None:
        if not math.isfinite(loss):
            raise Refusal(
                f"the loss is no longer a number at step {self.progress.step}; lower --learning-rate"
                + (", or use --precision fp32" if self.accelerator.mixed_precision == "fp16" else "")
            )

    def validate(self) -> None:
        accelerator, progress = self.accelerator, self.progress
        self.network.eval()
        total = self.sums.new_zeros(1)
        with torch.no_grad():
            for batch in self.share(self.validation):
                total += self.model.loss(self.model.network, batch, accelerator.device)
        self.network.train()
        loss, trained, tokens = accelerator.reduce(torch.cat([total, self.sums]), "sum").tolist()
        self.sums.zero_()
        self.check_finite(loss)
        entry = {
            "step": progress.step,
            "epoch": progress.step / self.epoch_length,
            "validation_loss": loss / sum(example.target.numel() for example in self.validation),
        }
        if tokens and math.isfinite(trained):
            entry["training_loss"] = trained / tokens
        progress.history.append(entry)
        if progress.best() == len(progress.history) - 1:
            self.best_weights = self.model.snapshot()
        self.tell("validation", **entry)

    def save(self, checkpoint: Path) -> None:
        """Writes all that resuming needs into one file, which is renamed into place."""
        if not self.accelerator.is_main_process:
            return
        scaler = self.accelerator.scaler
        state = {
            "version": CHECKPOINT_VERSION,
            "progress": asdict(self.progress),
            "weights": self.model.snapshot(),
            "best": self.best_weights,
            "optimizer": self.optimizer.state_dict(),
            "scaler": scaler.state_dict() if scaler else None,
        }
        partial = checkpoint.with_name(checkpoint.name + ".part")
        with partial.open("wb") as file:
            torch.save(state, file)
            file.flush()
            os.fsync(file.fileno())
        partial.replace(checkpoint)

    def resume(self, checkpoint: Path) -> None:
        """Continues from the main process's checkpoint, if it has one. Machines need share no folder."""
        state = None
        if self.accelerator.is_main_process and checkpoint.exists():
            try:
                state = torch.load(checkpoint, map_location="cpu", weights_only=True)
            except (pickle.UnpicklingError, RuntimeError, EOFError, OSError, LookupError) as error:
                raise Refusal(f"{checkpoint} is damaged; delete it to start again") from error
            if state.get("version") != CHECKPOINT_VERSION:
                raise Refusal(f"{checkpoint} is from another version of ragrev-lsp; delete it to start again")
        if (state := broadcast_object_list([state])[0]) is None:
            return
        self.progress, self.best_weights = Progress(**state["progress"]), state["best"]
        self.model.restore(state["weights"])
        self.optimizer.load_state_dict(state["optimizer"])
        if self.accelerator.scaler and state["scaler"]:
            self.accelerator.scaler.load_state_dict(state["scaler"])
