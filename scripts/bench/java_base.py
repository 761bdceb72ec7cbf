"""Review all of the JDK's java.base with the mirror's memory, beside every fourth of its files. Each runs once."""

import tempfile
import zipfile
from pathlib import Path

from rows import Run, jdk_source, measure, program, report, store


def review(archive: zipfile.ZipFile, names: list[str]) -> Run:
    """Review some files outside git, so that the time includes indexing them."""
    with tempfile.TemporaryDirectory() as work:
        archive.extractall(work, names)
        return measure([program(), "--store", store(), "review", "--format", "json", "."], Path(work))


def main() -> None:
    with zipfile.ZipFile(jdk_source()) as archive:
        names = [name for name in archive.namelist() if name.startswith("java.base/") and name.endswith(".java")]
        whole, quarter = review(archive, names), review(archive, names[::4])
    details = {
        "MB": round(whole.megabytes),
        "MB_for_the_quarter": round(quarter.megabytes),
        "cores": round(whole.cpu / whole.wall, 1),
    }
    report(
        f"Reviewing the {len(names):,} files of `java.base`",
        "A quarter of them",
        [whole.wall],
        [quarter.wall],
        **details,
    )


if __name__ == "__main__":
    main()
