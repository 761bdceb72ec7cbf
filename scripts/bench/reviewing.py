"""Time `ragrev-lsp review` as a whole process.

With the mirror's memory and a warm project index, it races PMD and Checkstyle on the ten Java files that the mirror
changed last, by the clock. The other rows are CPU time, children included, with the starter memory alone: a change of
one line in each of 2,000 small files of the JDK beside `baseline` on them, and large inputs beside a tenth of them.
Needs git, Java and Maven.
"""

import json
import os
import subprocess
import sys
import tempfile
import zipfile
from collections.abc import Callable, Sequence
from pathlib import Path

from rows import Run, git, jdk_source, measure, mirror, program, report, store

RUNS = 3
CHANGED_FILES = 2000
AUTHOR = ["-c", "user.name=bench", "-c", "user.email=bench@example.com", "-c", "commit.gpgSign=false"]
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


def ours(*args: str) -> list[str | Path]:
    """A command of ours, with only the starter memory."""
    return [program(), "--store", "no-memory", *args]


def in_turn(commands: dict[str, Sequence[str | Path]], work: Path) -> dict[str, list[Run]]:
    """Run some commands in turn, so that a busy moment slows them all."""
    rounds = [{name: measure(command, work) for name, command in commands.items()} for _ in range(RUNS)]
    return {name: [r[name] for r in rounds] for name in commands}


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
    git(work.parent, "clone", "--quiet", "--shared", "--no-checkout", str(source), str(work))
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
    tree = git(work, "write-tree", "--missing-ok").decode().strip()  # a partial clone lacks some blobs
    before = git(work, *AUTHOR, "commit-tree", "-m", "Before", tree).decode().strip()
    git(work, "update-ref", "HEAD", before)
    git(work, "add", "--", *last_edit)
    return list(last_edit)


def staged(scratch: Path) -> None:
    """Review ten staged files, beside the peers."""
    work = scratch / "work"
    files = stage_last_change(mirror(), work)
    pmd = class_path(PMD, scratch) + os.pathsep + str(scratch)
    (scratch / "RunPmd.java").write_text(PMD_MAIN)
    subprocess.run(["javac", "-cp", pmd, "RunPmd.java"], cwd=scratch, check=True)
    checkstyle = ["java", "-cp", class_path(CHECKSTYLE, scratch), "com.puppycrawl.tools.checkstyle.Main"]
    edits, whole = f"Reviewing staged edits to {FILES} files", "The same files, whole"
    peers = {
        "PMD, quickstart rules": ["java", "-cp", pmd, "RunPmd", *files],
        "Checkstyle, Google's rules": [*checkstyle, "-c", "/google_checks.xml", *files],
    }
    review: list[str | Path] = [program(), "--store", store(), "review", "--staged"]
    measure(review, work)  # which indexes the project
    runs = in_turn({edits: review, whole: [*review, "--whole-files"], **peers}, work)
    lines = sum((work / path).read_bytes().count(b"\n") for path in files)
    for name in edits, whole:
        megabytes = round(max(r.megabytes for r in runs[name]))
        for peer in peers:
            report(name, peer, [r.wall for r in runs[name]], [r.wall for r in runs[peer]], lines=lines, MB=megabytes)


def change_many_files(work: Path) -> None:
    """Make a repository whose last commit, and whose staged and saved files, each add a field to every file."""
    with zipfile.ZipFile(jdk_source()) as archive:
        small = [i.filename for i in archive.infolist() if i.filename.endswith(".java") and i.file_size < 4000]
        names = [name for name in small if archive.read(name).rstrip().endswith(b"\n}")][:CHANGED_FILES]
        archive.extractall(work, names)
    git(work, "init", "--quiet", "--initial-branch=main")
    for field in "committed", "staged":
        git(work, "add", ".")
        git(work, *AUTHOR, "commit", "--quiet", "-m", "Work")
        for name in names:
            code = (work / name).read_bytes().rstrip().removesuffix(b"}")
            (work / name).write_bytes(code + f"    int {field} = 1;\n}}\n".encode())
    git(work, "add", ".")


def large_change(work: Path) -> None:
    """Review a change of many files in each way."""
    change_many_files(work)
    ways = {
        "saved": [],
        "staged": ["--staged"],
        "since a base": ["--base", "HEAD^"],
        "committed": ["--diff", "HEAD^.."],
    }
    measure(ours("review", "--diff", "HEAD^.."), work)
    measure(ours("baseline"), work)
    runs = in_turn({"baseline": ours("baseline"), **{way: ours("review", *ways[way]) for way in ways}}, work)
    for way in ways:
        name = f"A change of {CHANGED_FILES:,} files, {way}"
        report(name, "`baseline` on them", [r.cpu for r in runs[way]], [r.cpu for r in runs["baseline"]], clock="CPU")


def findings(work: Path, size: int) -> list[str]:
    """One method with many findings."""
    lines = "".join(f'        if (s == "{i}") {{\n            n += {i};\n        }}\n' for i in range(size))
    method = f"    int f(String s) {{\n        int n = 0;\n{lines}        return n;\n    }}\n"
    (work / "A.java").write_text(f"class A {{\n{method}}}\n")
    return ["review", "--fix", "A.java"]


def imports(work: Path, size: int) -> list[str]:
    """One file with many unused imports."""
    (work / "A.java").write_text("".join(f"import a.Unused{i:05};\n" for i in range(size)) + "\nclass A {\n}\n")
    return ["review", "--fix", "A.java"]


def dismissals(work: Path, size: int) -> list[str]:
    """Files of ten findings, all dismissed."""
    if not (work / ".ragrev").exists():
        write_files(work, range(1))
        found = json.loads(subprocess.check_output(ours("review", "--format", "json", "."), cwd=work))["findings"]
        measure(ours("dismiss", found[0]["id"], "C0.java"), work)
        header, line = (work / ".ragrev" / "dismissed").read_text().splitlines()
        lines = [
            line.replace("C0.java", f"C{i // 10}.java").replace("is0", f"is{i}").replace("v0", f"v{i}")
            for i in range(size)
        ]
        (work / ".ragrev" / "dismissed").write_text("\n".join([header, *lines, ""]))
        write_files(work, range(size // 10))
    return ["review", "--fail-level", "hint", "."]


def write_files(work: Path, numbers: range) -> None:
    """Write classes of ten methods, each with a finding."""
    for n in numbers:
        methods = (
            f'    boolean is{i}(String s) {{\n        return s == "v{i}";\n    }}\n' for i in range(10 * n, 10 * n + 10)
        )
        (work / f"C{n}.java").write_text(f"class C{n} {{\n{''.join(methods)}}}\n")


def growth(name: str, size: int, prepare: Callable[[Path, int], list[str]], scratch: Path) -> None:
    """Run a command on a large input, and on a tenth of it."""
    seconds: dict[int, list[float]] = {size: [], size // 10: []}
    for n in [*seconds] * RUNS:
        work = scratch / f"{prepare.__name__}-{n}"
        work.mkdir(exist_ok=True)
        seconds[n].append(measure(ours(*prepare(work, n)), work).cpu)
    report(name.format(size), "A tenth as many", seconds[size], seconds[size // 10], clock="CPU")


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        staged(scratch)
        large_change(scratch / "change")
        growth("`--fix` of {:,} findings in a method", 300, findings, scratch)
        growth("`--fix` of {:,} unused imports", 3000, imports, scratch)
        growth("Reviewing {:,} dismissed findings", 10_000, dismissals, scratch)


if __name__ == "__main__":
    main()
