"""Time a beam search of 10 here and in transformers on PyTorch, and compare the answers.

Needs Go, and a Python with torch and transformers. It prints one line of JSON:

    python scripts/bench/beam.py [--model NAME_OR_FOLDER] [--threads N] [--prompts N]

Both sides compute in single precision on the CPU, and take turns on the same
prompts of up to 512 tokens, for up to 128 more. Our time includes tokenising and
the trip to the worker process; that of transformers is generate alone.
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
import time
from pathlib import Path
from typing import Any

import torch
from transformers import AutoModelForSeq2SeqLM
from transformers.utils import cached_file

ROOT = Path(__file__).resolve().parents[2]
BEAMS = 10
OUTPUT_TOKENS = 128

# The methods and comments are model-written.
NOUNS = ["order", "session", "invoice", "token", "report", "device", "account"]
REVIEWS = [
    (
        "public Item load(Path path) throws IOException { InputStream in = Files.newInputStream(path); "
        "Item item = mapper.readValue(in, Item.class); cache.put(path, item); return item; }",
        "Close the stream with try-with-resources, or a bad item leaks it.",
    ),
    (
        "List<Item> open(Collection<Item> items) { List<Item> found = new ArrayList<>(); "
        'for (Item item : items) { if (item.getState() == "open") found.add(item); } return found; }',
        "Compare strings with equals. Could the state of the item be an enum?",
    ),
    (
        "void save(Item item) { try { repository.store(item); } "
        'catch (Exception e) { log.error("Could not save " + item.getId()); } }',
        "Pass the exception to the logger so that we can see why the item was lost.",
    ),
]


def query(number: int) -> dict[str, object]:
    """A method with more exemplars than fit, different for each number."""

    def review(index: int) -> dict[str, str]:
        noun = NOUNS[index % len(NOUNS)]
        code, comment = (t.replace("item", noun).replace("Item", noun.title()) for t in REVIEWS[index % len(REVIEWS)])
        return {"code": code, "comment": comment}

    return {"code": review(number)["code"], "exemplars": [review(number + step) for step in range(1, 9)]}


def checkpoint(name: str) -> Path:
    if Path(name).is_dir():
        return Path(name).resolve()
    files = [str(cached_file(name, file)) for file in ("config.json", "tokenizer.json", "model.safetensors")]
    return Path(files[0]).parent


def search(model: Any, prompt: list[int]) -> tuple[list[list[int]], float]:
    """Return the answers of transformers, without their markers, and its time."""
    ids = torch.tensor([prompt])
    start = time.perf_counter()
    with torch.inference_mode():
        rows = model.generate(ids, num_beams=BEAMS, num_return_sequences=BEAMS, max_new_tokens=OUTPUT_TOKENS)
    seconds = time.perf_counter() - start
    end = model.config.eos_token_id
    return [row[1 : [*row, end].index(end, 1)] for row in rows.tolist()], seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--model", default="google-t5/t5-small")
    parser.add_argument("--threads", type=int, default=min(os.cpu_count() or 1, 8))
    parser.add_argument("--prompts", type=int, default=7)
    args = parser.parse_args()
    if min(args.threads, args.prompts) < 1:
        parser.error("--threads and --prompts must be at least 1")
    torch.set_num_threads(args.threads)
    folder = checkpoint(args.model)
    model = AutoModelForSeq2SeqLM.from_pretrained(folder, dtype=torch.float32)

    command = ["go", "run", "./scripts/bench/search", f"-threads={args.threads}", f"-beams={BEAMS}", str(folder)]
    runs = []
    with subprocess.Popen(command, cwd=ROOT, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as go:
        assert go.stdin and go.stdout
        for number in range(args.prompts + 1):
            print(json.dumps(query(number)), file=go.stdin, flush=True)
            if not (line := go.stdout.readline()):
                sys.exit("the Go side failed")
            ours = json.loads(line)
            answers, seconds = search(model, ours["prompt"])
            runs.append({**ours, "peer": seconds, "same": answers == ours["answers"]})
    del runs[0]  # loads and warms up both

    ours_median, peer_median = (statistics.median(run[key] for run in runs) for key in ("seconds", "peer"))
    result = {
        "work": f"beam {BEAMS} on {args.model}",
        "threads": args.threads,
        "prompts": len(runs),
        "same_answers": sum(run["same"] for run in runs),
        "median_prompt_tokens": statistics.median(len(run["prompt"]) for run in runs),
        "median_longest_answer": statistics.median(max(map(len, run["answers"])) for run in runs),
        "ours_seconds": round(ours_median, 3),
        "peer_seconds": round(peer_median, 3),
        "ratio": round(peer_median / ours_median, 2),
    }
    print(json.dumps(result))


if __name__ == "__main__":
    main()
