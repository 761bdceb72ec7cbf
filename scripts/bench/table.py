"""Run benchmarks, each in its own process, and print their results as one Markdown table.

    python scripts/bench/table.py NAME... [FLAG...]

The flags go to each benchmark. A ratio above 1 means that we are faster.
"""

import itertools
import json
import subprocess
import sys
from pathlib import Path

NAMES = [
    # Editing
    "editing",
    # Reviewing
    "reviewing",
    "java_base",
    # Learning
    "learning",
    "retrieval",
    # Models
    "embed",
    "draft",
    "beam",
    "local_review",
    "meaning",
]
COLUMNS = {"work": "Work", "peer": "Peer", "ours_seconds": "Ours (s)", "peer_seconds": "Peer (s)", "ratio": "Ratio"}


def main(args: list[str]) -> None:
    names = list(itertools.takewhile(lambda arg: not arg.startswith("-"), args))
    if unknown := set(names) - set(NAMES):
        sys.exit(f"there is no benchmark {min(unknown)}; choose from {', '.join(NAMES)}")
    rows = [[*COLUMNS.values(), "Details"], ["---"] * (len(COLUMNS) + 1)]
    failed = []
    for name in names or NAMES:
        print(f"Running {name}", file=sys.stderr)
        script = Path(__file__).with_name(f"{name}.py")
        done = subprocess.run([sys.executable, script, *args[len(names) :]], stdout=subprocess.PIPE, text=True)
        if done.returncode != 0:
            failed.append(name)
            continue
        for result in map(json.loads, done.stdout.splitlines()):
            cells = [str(result.pop(key)) for key in COLUMNS]
            rows.append([*cells, ", ".join(f"{key.replace('_', ' ')} {value}" for key, value in result.items())])
    for row in rows:
        print("|", " | ".join(row), "|")
    if failed:
        sys.exit(f"failed: {', '.join(failed)}")


if __name__ == "__main__":
    main(sys.argv[1:])
