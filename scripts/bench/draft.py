"""Time a draft, from prompt to last token, here, in onnxruntime-genai and in llama.cpp.

All have 8-bit weights; the peers' are in their default blocks of 32. The sides take
turns. The peers get the tokens of our prompt, and greedily write as many as we did.
Our time includes tokenising and the trip to the worker process. Loading is not timed.

A cold draft starts with an empty cache; ours is the first of a new worker. The next
is for another method, and every side keeps the cache of the start that the two share.
llama.cpp is built for this CPU.
"""

import statistics

import draft_peers
import sides


def main() -> None:
    parser = sides.parser(__doc__, "HuggingFaceTB/SmolLM2-360M-Instruct")
    parser.add_argument("--pairs", type=sides.positive, default=3, help="of a cold draft and the next")
    args = parser.parse_args()
    folder = sides.checkpoint(args.model, *sides.DECODER_FILES)
    peers = {
        "onnxruntime-genai": draft_peers.genai(folder, args.threads),
        "llama.cpp": draft_peers.llama(folder, args.threads),
    }

    with sides.ours(args, folder) as ask:
        for write in peers.values():
            write([1, 2, 3], 2, True)  # as our worker's trial run does

        times: dict[str, list[float]] = {name: [] for name in ["ours", *peers]}
        prompts, answers = [], []
        for number in range(2 * args.pairs):
            if cold := number % 2 == 0:
                ask({"restart": True})
            prompt = ask({**sides.query(number), "prompt": True})
            (answer,), seconds = sides.timed(args, ask, sides.query(number))
            times["ours"].append(seconds)
            for name, write in peers.items():
                written, seconds = sides.timed(args, write, prompt, len(answer) + 1, cold)  # and the one that ends it
                assert len(written) == len(answer) + 1, f"{name} wrote {len(written)} tokens"
                times[name].append(seconds)
            prompts.append(len(prompt))
            answers.append(len(answer))

    for first, state in enumerate(["cold", "after another"]):
        for name in peers:
            sides.report(
                args,
                f"one draft by {args.model}, {state}",
                name,
                times["ours"][first::2],
                times[name][first::2],
                median_prompt_tokens=statistics.median(prompts[first::2]),
                median_answer_tokens=statistics.median(answers[first::2]),
            )


if __name__ == "__main__":
    main()
