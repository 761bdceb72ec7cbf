"""Time a beam search of 10 here and in transformers on PyTorch, and compare the answers.

Both sides compute in single precision on the CPU, and take turns on the same
prompts of up to 512 tokens, for up to 128 more. Our time includes tokenising and
the trip to the worker process; that of transformers is generate alone.
"""

import statistics
from typing import Any

import sides
import torch
from transformers import AutoModelForSeq2SeqLM

BEAMS = 10
OUTPUT_TOKENS = 128


def search(model: Any, prompt: list[int]) -> list[list[int]]:
    """Return the answers of transformers, without their markers."""
    with torch.inference_mode():
        rows = model.generate(
            torch.tensor([prompt]), num_beams=BEAMS, num_return_sequences=BEAMS, max_new_tokens=OUTPUT_TOKENS
        )
    end = model.config.eos_token_id
    return [row[1 : [*row, end].index(end, 1)] for row in rows.tolist()]


def main() -> None:
    parser = sides.parser(__doc__, "google-t5/t5-small")
    parser.add_argument("--prompts", type=sides.positive, default=7)
    args = parser.parse_args()
    torch.set_num_threads(args.threads)
    folder = sides.checkpoint(args.model, "model.safetensors")
    model = AutoModelForSeq2SeqLM.from_pretrained(folder, dtype=torch.float32)

    runs = []
    with sides.ours(args, folder) as ask:
        for number in range(args.prompts + 1):
            prompt = ask({**sides.query(number), "prompt": True})
            mine, ours_seconds = sides.timed(args, ask, {**sides.query(number), "beams": BEAMS})
            theirs, peer_seconds = sides.timed(args, search, model, prompt)
            runs.append((ours_seconds, peer_seconds, mine == theirs, len(prompt), max(map(len, mine))))
    ours, peer, same, prompts, longest = zip(*runs[1:], strict=True)  # the first warms up both
    sides.report(
        args,
        f"beam {BEAMS} on {args.model}",
        "transformers",
        ours,
        peer,
        prompts=len(same),
        same_answers=sum(same),
        median_prompt_tokens=statistics.median(prompts),
        median_longest_answer=statistics.median(longest),
    )


if __name__ == "__main__":
    main()
