"""Examples as token ids, and the order in which they are trained on."""

import json
import random
from dataclasses import dataclass
from pathlib import Path

import torch

# Examples are sorted by length within pools of this many steps, so that a batch has little padding.
POOL_STEPS = 50


@dataclass(frozen=True)
class Example:
    prompt: torch.Tensor
    target: torch.Tensor


def length(example: Example) -> int:
    return len(example.prompt) + len(example.target)


def read_examples(path: Path) -> list[Example]:
    with path.open(encoding="utf-8") as lines:
        rows = (json.loads(line) for line in lines)
        return [Example(*(torch.tensor(row[key], dtype=torch.int32) for key in ("prompt", "target"))) for row in rows]


def chunks(examples: list[Example], size: int) -> list[list[Example]]:
    return [examples[start : start + size] for start in range(0, len(examples), size)]


def epoch_steps(examples: list[Example], size: int, seed: int, epoch: int) -> list[list[Example]]:
    """Returns the examples of each step. They depend on nothing else, so any number of processes can resume a run."""
    order = random.Random(f"{seed} {epoch}")
    shuffled = order.sample(examples, len(examples))
    steps = [step for pool in chunks(shuffled, size * POOL_STEPS) for step in chunks(sorted(pool, key=length), size)]
    order.shuffle(steps)
    return steps


def pad(rows: list[torch.Tensor], value: int, *, left: bool = False) -> torch.Tensor:
    side = "left" if left else "right"
    return torch.nn.utils.rnn.pad_sequence(rows, batch_first=True, padding_value=value, padding_side=side).long()
