"""Time the first `learn` of a mirror's reviews, code and commits, and the `learn` of one more day.

The first run is beside git printing the Java diff of every patch set, which is about the least that a reader of
such a history must do. It stops a month before the mirror's last commit. Then a day is added at a time, for a week.
"""

import json
import subprocess
import tempfile
from datetime import date, timedelta

import rows

DAYS = 7


def main() -> None:
    mirror = rows.mirror()
    last = date.fromisoformat(rows.git(mirror, "log", "-1", "--format=%cs").decode().strip())
    start = last - timedelta(days=30)
    diffs = rows.measure(
        ["git", "log", "--patch", "--no-walk", "--glob=refs/changes/*/*/[0-9]*", "--", "*.java"], mirror
    )
    with tempfile.TemporaryDirectory() as store:

        def learn(days: int) -> tuple[rows.Run, int]:
            """Return the run, and the threads that the memory then holds."""
            command = [str(rows.program()), "--store", store, "learn", str(mirror)]
            command += ["--until", str(start + timedelta(days=days))]
            run = rows.measure(command)
            summary = subprocess.run([*command, "--format", "json"], capture_output=True, check=True)
            return run, json.loads(summary.stdout)["threads"]

        first, threads = learn(0)
        later = [learn(days) for days in range(1, DAYS + 1)]
    cost = {"cpu_seconds": round(first.cpu), "megabytes": round(first.megabytes)}
    rows.report("first learn", "git's diff of each patch set", [first.wall], [diffs.wall], threads=threads, **cost)

    totals = [threads, *(total for _, total in later)]
    days = [(run, total - before) for (run, total), before in zip(later, totals, strict=False)]
    busy = [run.wall for run, added in days[:-1] if added > 0] or [run.wall for run, _ in days[:-1]]
    each = "; ".join(f"{added} in {run.wall:.1f} s" for run, added in days)
    rows.report("learn after a day with new threads", "the first run", busy, [first.wall], threads_by_day=each)


if __name__ == "__main__":
    main()
