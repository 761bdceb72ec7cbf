"""What every benchmark shares: its inputs, the timing of a process, and a row of the table."""

import functools
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]


@dataclass
class Run:
    """What one process took, with its children. The memory is that of the largest."""

    wall: float
    cpu: float
    megabytes: float


def measure(command: Sequence[str | Path], cwd: Path = ROOT) -> Run:
    """Run a command, which must succeed."""
    with tempfile.TemporaryFile() as errors:
        start = time.perf_counter()
        process = subprocess.Popen(command, cwd=cwd, stdout=subprocess.DEVNULL, stderr=errors)
        _, status, usage = os.wait4(process.pid, 0)
        wall = time.perf_counter() - start
        process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode != 0:
            errors.seek(0)
            sys.exit(f"{command[0]} exited with {process.returncode}:\n{errors.read().decode()}")
    unit = 1 if sys.platform == "darwin" else 1024
    return Run(wall, usage.ru_utime + usage.ru_stime, usage.ru_maxrss * unit / 1e6)


def git(directory: Path, *args: str) -> bytes:
    """Run git and return what it prints."""
    return subprocess.check_output(["git", "-C", str(directory), *args])


def _named_path(variable: str, meaning: str) -> Path:
    path = os.environ.get(variable, "")
    if not path or not Path(path).exists():
        sys.exit(f"set {variable} to {meaning}")
    return Path(path).resolve()


def program() -> Path:
    """The built ragrev-lsp. PROGRAM names another, to compare two versions."""
    return Path(os.environ.get("PROGRAM") or ROOT / "bin" / "ragrev-lsp").resolve()


def mirror() -> Path:
    """A history of reviews."""
    return _named_path("MIRROR", "a mirror of a project with Gerrit's review notes, such as eclipse-jgit/jgit")


def jdk_source() -> Path:
    """A large body of Java."""
    return _named_path("JDK_SOURCE", "a JDK's lib/src.zip")


@functools.cache
def store() -> Path:
    """A memory of the mirror's reviews, which is kept from one run to the next. STORE names another."""
    if os.environ.get("STORE"):
        return _named_path("STORE", "a store")
    folder = ROOT / ".bench" / "stores" / "-".join(mirror().parts[-2:])
    measure([program(), "--store", folder, "learn", "--no-embed", mirror()])
    return folder


def report(work: str, peer: str, mine: Sequence[float], theirs: Sequence[float], **more: object) -> None:
    """Print a row for table.py: the median seconds of our side and of its reference, and any details."""
    a, b = statistics.median(mine), statistics.median(theirs)
    times = {"ours_seconds": float(f"{a:.3g}"), "peer_seconds": float(f"{b:.3g}"), "ratio": round(b / a, 2)}
    print(json.dumps({"work": work, "peer": peer, **more, **times}), flush=True)
