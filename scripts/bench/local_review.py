"""Time a local model's review of a change to five methods, and a draft by a model that is not loaded yet.

The review is that of `review --draft` with briefs = "always", on a model-written file. It
starts with an empty cache and a loaded model. Our time includes making the briefs and holding
the answers to their form. llama.cpp, built for this CPU and in Q8_0, then gets the same prompts
in the same order, keeps the start that each shares with the last, and greedily writes as many
tokens as we did. Answers are cut short, to keep the run to minutes.

A cold draft starts the worker and the engine, as the command line does, and finds the
instructions that an earlier run saved. A warm one is for the same method in another file.
"""

import argparse
import os
from typing import Any

import draft_peers
import rows
import sides
from tokenizers import Tokenizer

DEFAULT_MODEL = "HuggingFaceTB/SmolLM2-360M-Instruct"

OLD = """package example.shop;

public class Stock {
    private final Map<String, Integer> counts = new HashMap<>();
    private final List<String> log = new ArrayList<>();

    public void add(String item, int count) {
        counts.put(item, count);
    }

    public boolean take(String item) {
        int left = count(item);
        counts.put(item, left - 1);
        return left > 0;
    }

    public int count(String item) {
        return counts.getOrDefault(item, 0);
    }

    public List<String> missing() {
        List<String> found = new ArrayList<>();
        for (String item : counts.keySet()) {
            if (count(item) == 0) found.add(item);
        }
        return found;
    }

    public void save(Path path) throws IOException {
        Files.write(path, log);
    }

    public void clear() {
        counts.clear();
    }
}
"""
EDITS = {
    "counts.put(item, count);": "counts.put(item, count(item) + count);",
    "return left > 0;": 'return log.add("took " + item) && left > 0;',
    "count(item) == 0": "counts.get(item) < 5",
    "Files.write(path, log);": "Files.newBufferedWriter(path).write(log.toString());",
    "counts.clear();": "counts.keySet().forEach(counts::remove);",
}


def stock(methods: int, answer_tokens: int, more_methods: int = 0) -> dict[str, Any]:
    more = [f'\n    public int size{n}() {{\n        return count("size {n}");\n    }}\n' for n in range(more_methods)]
    new = old = OLD.removesuffix("}\n") + "".join(more) + "}\n"
    for before, after in EDITS.items():
        new = new.replace(before, after)
    lines = [n for n, (a, b) in enumerate(zip(old.splitlines(), new.splitlines(), strict=True)) if a != b]
    return {"path": "Stock.java", "old": old, "new": new, "lines": lines[:methods], "answerTokens": answer_tokens}


def parcel() -> dict[str, Any]:
    """A constructor with a slip for a small model to choose the fix of."""
    return {"new": (rows.ROOT / "examples" / "Parcel.java").read_text(), "lines": [10]}


def first_draft(args: argparse.Namespace, ask: Any, work: str, cold: dict[str, Any], rounds: int) -> None:
    runs = []
    for _ in range(rounds):
        ask({"close": True})
        runs.append([sides.timed(args, ask, {"review": {**cold, "path": path}})[1] for path in ["A.java", "B.java"]])
    read = ask({"status": True})["TokensRead"] // 2
    ask({"close": True})
    _, loading = sides.timed(args, ask, {"restart": True})
    colds, warms = zip(*runs, strict=True)
    sides.report(args, work, "the same, warm", colds, warms, tokens_read=read, seconds_to_load=round(loading, 2))


def main() -> None:
    parser = sides.parser(__doc__, "HuggingFaceTB/SmolLM2-1.7B-Instruct")
    parser.add_argument("--answer-tokens", type=sides.positive, default=48)
    args = parser.parse_args()

    with sides.ours(args, sides.checkpoint(DEFAULT_MODEL, *sides.DECODER_FILES)) as ask:
        first_draft(args, ask, f"a cold draft by {DEFAULT_MODEL}, choosing", parcel(), 3)

    folder = sides.checkpoint(args.model, *sides.DECODER_FILES)
    for saved in sides.converted(folder).glob("*.cache"):
        saved.unlink()
    with sides.ours(args, folder) as ask:
        exchanges, mine = sides.timed(args, ask, {"review": stock(len(EDITS), args.answer_tokens)})
        for size, more in {"short": 0, "usual": 40}.items():
            first_draft(args, ask, f"the first token of {args.model}, cold, on a {size} brief", stock(1, 1, more), 1)

    tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
    chat = "<|im_start|>system\n{System}<|im_end|>\n<|im_start|>user\n{User}<|im_end|>\n<|im_start|>assistant\n"
    prompts = [tokenizer.encode(chat.format(**exchange)).ids for exchange in exchanges]
    counts, read = [], 0
    for last, prompt, exchange in zip([[], *prompts], prompts, exchanges, strict=False):
        # An answer that was cut short has lost its unfinished comment, so its text is shorter than the work on it.
        beyond_prompt = exchange["TokensRead"] - read - len(prompt) + len(os.path.commonprefix([last, prompt]))
        written = len(tokenizer.encode(exchange["Answer"]).ids)
        counts.append(args.answer_tokens if max(beyond_prompt, written) >= args.answer_tokens else written)
        read = exchange["TokensRead"]
    write = draft_peers.llama(folder, args.threads, max(map(len, prompts)) + args.answer_tokens)
    write([1, 2, 3], 2, True)  # as our worker's trial run does
    _, theirs = sides.timed(args, lambda: [write(*turn, False) for turn in zip(prompts, counts, strict=True)])
    sides.report(
        args,
        f"a review of {len(exchanges)} methods by {args.model}",
        "llama.cpp",
        [mine],
        [theirs],
        prompt_tokens=sum(map(len, prompts)),
        answer_tokens=sum(counts),
        tokens_that_we_read=read,
    )


if __name__ == "__main__":
    main()
