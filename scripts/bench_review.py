#!/usr/bin/env python3
"""Time `ragrev-lsp review` as a whole process.

`staged` races it against PMD and Checkstyle on the ten Java files that a
repository changed last. `jdk` reviews growing parts of java.base, to show the
use of cores and of memory. Needs git, and for `staged` Java and Maven.
"""

import argparse
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
import zipfile
from dataclasses import dataclass
from pathlib import Path

FILES = 10
PMD = "net.sourceforge.pmd:pmd-java:7.29.0"
CHECKSTYLE = "com.puppycrawl.tools:checkstyle:12.3.1"
# PMD runs through its API, which spares it the start of its own command line.
# It fails if it finds nothing, which would mean that no rule ran.
PMD_MAIN = """
import net.sourceforge.pmd.*;

public class RunPmd {
    public static void main(String[] files) {
        PMDConfiguration settings = new PMDConfiguration();
        settings.addRuleSet("rulesets/java/quickstart.xml");
        settings.setReportFormat("text");
        settings.setIgnoreIncrementalAnalysis(true);
        for (String file : files) {
            settings.addInputPath(java.nio.file.Path.of(file));
        }
        try (PmdAnalysis analysis = PmdAnalysis.create(settings)) {
            System.exit(analysis.performAnalysisAndCollectReport().getViolations().isEmpty() ? 1 : 0);
        }
    }
}
"""
LIST_CLASS_PATH = "org.apache.maven.plugins:maven-dependency-plugin:3.8.1:build-classpath"


@dataclass
class Run:
    """What one process took."""

    wall: float
    cpu: float
    megabytes: float


def measure(command: list[str], cwd: Path) -> Run:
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


def class_path(artifact: str, scratch: Path) -> str:
    """Have Maven fetch an artifact with its dependencies."""
    name = "<groupId>{}</groupId><artifactId>{}</artifactId><version>{}</version>"
    (scratch / "pom.xml").write_text(
        f"<project><modelVersion>4.0.0</modelVersion>{name.format('bench', 'peer', 1)}"
        f"<dependencies><dependency>{name.format(*artifact.split(':'))}</dependency></dependencies></project>"
    )
    command = ["mvn", "--quiet", "--batch-mode", LIST_CLASS_PATH, "-Dmdep.outputFile=class-path"]
    subprocess.run(command, cwd=scratch, check=True, stdout=sys.stderr)
    return (scratch / "class-path").read_text()


def stage_last_change(source: Path, work: Path) -> list[str]:
    """Check out a repository with the last edit to each of ten Java files staged."""
    git(work.parent, "clone", "--quiet", "--shared", "--no-checkout", str(source.resolve()), str(work))
    git(work, "sparse-checkout", "set", "--no-cone", "*.java", "pom.xml", "*.gradle*", ".gitattributes", ".ragrev/")
    git(work, "checkout", "--quiet")
    log = ["log", "-500", "--no-merges", "--diff-filter=M", "--name-only", "--format=%H"]
    last_edit: dict[str, str] = {}
    commit = ""
    for line in git(work, *log, "--", "*.java").decode().splitlines():
        if not line.endswith(".java"):
            commit = line or commit
        elif len(last_edit) < FILES and (work / line).exists():
            last_edit.setdefault(line, commit)
    if len(last_edit) < FILES:
        sys.exit(f"{source} has edited fewer than {FILES} Java files")
    for path, commit in last_edit.items():
        git(work, "restore", "--staged", f"--source={commit}^", "--", path)
    author = ["-c", "user.name=bench", "-c", "user.email=bench@example.com"]
    tree = git(work, "write-tree", "--missing-ok").decode().strip()  # a partial clone lacks some blobs
    before = git(work, *author, "commit-tree", "--no-gpg-sign", "-m", "Before", tree).decode().strip()
    git(work, "update-ref", "HEAD", before)
    git(work, "add", "--", *last_edit)
    return list(last_edit)


def staged(review: list[str], source: Path, runs: int, scratch: Path) -> None:
    """Run the tools in turn, so that a busy moment slows them all."""
    work = scratch / "work"
    files = stage_last_change(source, work)
    pmd = class_path(PMD, scratch) + os.pathsep + str(scratch)
    (scratch / "RunPmd.java").write_text(PMD_MAIN)
    subprocess.run(["javac", "-cp", pmd, "RunPmd.java"], cwd=scratch, check=True)
    checkstyle = ["java", "-cp", class_path(CHECKSTYLE, scratch), "com.puppycrawl.tools.checkstyle.Main"]
    commands = {
        "review --staged": [*review, "--staged"],
        "review --staged --whole-files": [*review, "--staged", "--whole-files"],
        "PMD, quickstart rules": ["java", "-cp", pmd, "RunPmd", *files],
        "Checkstyle, Google's rules": [*checkstyle, "-c", "/google_checks.xml", *files],
    }
    rounds = [[measure(c, work) for c in commands.values()] for _ in range(runs + 1)][1:]
    lines = sum((work / path).read_bytes().count(b"\n") for path in files)
    print(f"{FILES} files, {lines} lines; medians of {runs} runs after one to warm up")
    print(f"{'':30}{'wall s':>8}{'CPU s':>8}{'MB':>6}{'ratio':>8}")
    for i, name in enumerate(commands):
        print(
            f"{name:30}{statistics.median(r[i].wall for r in rounds):8.3f}"
            f"{statistics.median(r[i].cpu for r in rounds):8.2f}"
            f"{statistics.median(r[i].megabytes for r in rounds):6.0f}"
            f"{statistics.median(r[i].wall / r[0].wall for r in rounds):8.1f}"
        )


def jdk(review: list[str], source: Path, runs: int, scratch: Path) -> None:
    """Review every fourth file of java.base, then all, then all twice over."""
    print(f"{'files':>6}{'wall s':>8}{'cores':>7}{'MB':>6}")
    with zipfile.ZipFile(source) as archive:
        names = [n for n in archive.namelist() if n.startswith("java.base/") and n[-1] != "/"]
        for step, copies in [(4, 1), (1, 1), (1, 2)]:
            work = scratch / "work"
            for copy in range(copies):
                archive.extractall(work / str(copy), names[::step])
            results = [measure([*review, "--format", "json", "."], work) for _ in range(runs)]
            print(
                f"{len(names[::step]) * copies:6}{statistics.median(r.wall for r in results):8.1f}"
                f"{statistics.median(r.cpu / r.wall for r in results):7.1f}"
                f"{statistics.median(r.megabytes for r in results):6.0f}"
            )
            shutil.rmtree(work)


def main() -> None:
    """Run the benchmark that the arguments name."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("benchmark", choices=["staged", "jdk"])
    parser.add_argument("source", type=Path, help="a git repository, or a JDK's lib/src.zip")
    parser.add_argument("--store", type=Path, required=True, help="the memory to review with")
    parser.add_argument("--program", type=Path, default=Path("bin/ragrev-lsp"))
    parser.add_argument("--runs", type=int, default=5)
    args = parser.parse_args()
    if not (args.store / "store.sqlite").exists():
        parser.error(f"{args.store} holds no memory; run `ragrev-lsp learn --store` first")
    review = [str(args.program.resolve()), "--store", str(args.store.resolve()), "review"]
    with tempfile.TemporaryDirectory() as scratch:
        benchmark = staged if args.benchmark == "staged" else jdk
        benchmark(review, args.source, args.runs, Path(scratch))


if __name__ == "__main__":
    main()
