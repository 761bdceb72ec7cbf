"""What the benchmarks of models share: our side, the clock, the prompts and the report."""

import argparse
import hashlib
import json
import os
import shutil
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import psutil
import rows
from huggingface_hub import hf_hub_download

ROOT = rows.ROOT

# Before any peer is loaded.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"

DECODER_FILES = ("model.safetensors", "generation_config.json", "tokenizer_config.json")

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


def parser(doc: str | None, model: str) -> argparse.ArgumentParser:
    flags = argparse.ArgumentParser(description=doc, formatter_class=argparse.RawDescriptionHelpFormatter)
    flags.add_argument("--model", default=model, help="a checkpoint's name or folder")
    flags.add_argument("--threads", type=positive, default=min(os.cpu_count() or 1, 8))
    flags.add_argument("--cpu-time", action="store_true", help="for a busy machine, with --threads 1")
    return flags


def positive(text: str) -> int:
    if int(text) < 1:
        raise argparse.ArgumentTypeError("must be at least 1")
    return int(text)


def checkpoint(name: str, *files: str) -> Path:
    if Path(name).is_dir():
        return Path(name).resolve()
    paths = [hf_hub_download(name, file) for file in ("config.json", "tokenizer.json", *files)]
    return Path(paths[0]).parent


def kept(checkpoint: Path) -> Path:
    """Where each side keeps its conversion."""
    return ROOT / ".bench" / "models" / f"{checkpoint.parents[1].name}-{checkpoint.name}"


def converted(checkpoint: Path) -> Path:
    """Where ours is kept, for as long as the converter stays the same."""
    sources = [path for package in ["convert", "onnx"] for path in (ROOT / "internal" / "model" / package).glob("*.go")]
    digest = hashlib.sha256(b"".join(p.read_bytes() for p in sorted(sources) if not p.stem.endswith("_test")))
    folder = kept(checkpoint) / f"ours-{digest.hexdigest()[:12]}"
    for outdated in set(folder.parent.glob("ours-*")) - {folder}:
        shutil.rmtree(outdated)
    return folder


def cpu_time() -> float:
    """Of this process and all below it."""
    return time.process_time() + float(sum(sum(p.cpu_times()[:2]) for p in psutil.Process().children(recursive=True)))


def timed(args: argparse.Namespace, work: Callable[..., Any], *inputs: Any) -> tuple[Any, float]:
    time.sleep(0.1)  # lets the last side's spinning threads go to sleep
    clock = cpu_time if args.cpu_time else time.perf_counter
    start = clock()
    return work(*inputs), clock() - start


@contextmanager
def ours(args: argparse.Namespace, folder: Path) -> Iterator[Callable[[dict[str, Any]], Any]]:
    """Yield a function that puts a request to scripts/bench/search, which has loaded the model."""
    command = ["go", "run", "./scripts/bench/search", f"-threads={args.threads}", str(folder), str(converted(folder))]
    with subprocess.Popen(command, cwd=ROOT, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as go:

        def ask(request: dict[str, Any]) -> Any:
            assert go.stdin and go.stdout
            print(json.dumps(request), file=go.stdin, flush=True)
            return json.loads(go.stdout.readline() or sys.exit("the Go side failed"))

        ask({"status": True})
        yield ask


def report(
    args: argparse.Namespace, work: str, peer: str, mine: Sequence[float], theirs: Sequence[float], **more: object
) -> None:
    clock = {"clock": "CPU"} if args.cpu_time else {}
    rows.report(work, peer, mine, theirs, threads=args.threads, **clock, **more)
