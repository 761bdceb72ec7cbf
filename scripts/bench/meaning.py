"""Time `learn` until search by meaning is ready, beside the same with MiniLM's vectors.

Both learn a memory's newest threads from a file, which also mines them. Embedding is timed
on an even sample of them, and scaled. The details say how often the retriever that was
trained finds a later reviewer's point, which no vector has a part in.
"""

import json
import os
import sqlite3
import subprocess
import tempfile
from contextlib import closing
from pathlib import Path

import rows

THREADS, EVERY = 1500, 15
COLUMNS = ["code", "comment", "line", "end_line", "path", "change", "reviewer", "date"]


def newest() -> list[str]:
    with closing(sqlite3.connect(f"{(rows.store() / 'store.sqlite').as_uri()}?mode=ro", uri=True)) as memory:
        bodies = memory.execute("SELECT body FROM threads ORDER BY date DESC LIMIT ?", [THREADS]).fetchall()
    threads = [json.loads(body) for (body,) in bodies]
    return [json.dumps({key: thread[key] for key in COLUMNS if key in thread}) for thread in threads]


def main() -> None:
    threads, program = newest(), rows.program()
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        os.environ |= {"RAGREV_CACHE": str(rows.ROOT / ".bench" / "cache"), "RAGREV_CONFIG": name}
        rows.measure([program, "setup", "--no-generator"])

        def learn(store: str, lines: list[str], *flags: str) -> rows.Run:
            (scratch / "reviews.jsonl").write_text("\n".join(lines))
            return rows.measure([program, "--store", store, "learn", *flags, "reviews.jsonl"], scratch)

        mine, sample = learn("all", threads), threads[::EVERY]
        plain, embedded = learn("plain", sample), learn("embedded", sample, "--embed")
        command = [str(program), "--store", "all", "eval", "precedents", "--format", "json"]
        scores = json.loads(subprocess.check_output(command, cwd=scratch, stderr=subprocess.DEVNULL))

    scale = len(threads) / len(sample)
    rows.report(
        f"learning {len(threads)} threads, until search by meaning is ready",
        f"the same with MiniLM, scaled from {len(sample)}",
        [mine.wall],
        [mine.wall + scale * (embedded.wall - plain.wall)],
        our_cpu_seconds=round(mine.cpu, 1),
        peer_cpu_seconds=round(mine.cpu + scale * (embedded.cpu - plain.cpu)),
        **{
            f"points found by {row['name']}": f"{row['same']['count']} of {row['same']['of']}" for row in scores["rows"]
        },
    )


if __name__ == "__main__":
    main()
