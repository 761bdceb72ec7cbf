"""Type into the language server, with the mirror's memory, and leave it idle on a large repository. It needs Linux.

An edit's time runs from the end of the pause that follows typing to its diagnostics. The file is the mirror's that is
nearest to 2,000 lines, in a checkout of all its Java. The large repository holds the JDK's sources twice, and is kept
from one run to the next; its index is not.
"""

import json
import re
import shutil
import statistics
import subprocess
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from rows import ROOT, git, jdk_source, measure, mirror, program, report, store

PAUSE = 0.15
IDLE = 30
# This class always has a finding, which makes the server publish every version.
FLAWED = 'class Flawed {\n    boolean is(String s) {\n        return s == "x";\n    }\n}\n'
TEST = """    @Test
    public void adds%d() {
        List<String> names = new ArrayList<>();
        String name = "a";
        names.add(name);
        assertEquals(1, names.size());
    }

"""


@dataclass
class Edit:
    """The seconds that one keystroke took, and the text after it."""

    wall: float
    cpu: float
    text: str


class Server:
    """The language server with one open file, whose text has no character that takes two UTF-16 units."""

    def __init__(self, root: Path, path: str, text: str):
        command: list[str | Path] = [program(), "--store", store(), "serve"]
        self.process = subprocess.Popen(command, cwd=root, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        self.uri, self.text, self.version = (root / path).as_uri(), text + FLAWED, 1
        self.request("initialize", {"rootUri": root.as_uri(), "capabilities": {}})
        self.send(method="initialized", params={})
        opened = {"uri": self.uri, "languageId": "java", "version": 1, "text": self.text}
        self.send(method="textDocument/didOpen", params={"textDocument": opened})
        self.await_diagnostics()
        before = -1.0
        while self.cpu() - before > 0.005:  # it is still indexing
            before = self.cpu()
            time.sleep(0.5)

    def send(self, **message: object) -> None:
        assert self.process.stdin
        data = json.dumps({"jsonrpc": "2.0", **message}).encode()
        self.process.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(data), data))
        self.process.stdin.flush()

    def receive(self) -> Any:
        assert self.process.stdout
        length = int(self.process.stdout.readline().split()[1])
        while self.process.stdout.readline().strip():
            pass
        return json.loads(self.process.stdout.read(length))

    def request(self, method: str, params: object) -> None:
        self.send(id=1, method=method, params=params)
        while "method" in self.receive():
            pass

    def await_diagnostics(self) -> None:
        while True:
            message = self.receive()
            if "diagnostics" in message.get("params", {}) and message["params"].get("version") == self.version:
                return

    def type(self, at: int, keys: str) -> list[Edit]:
        """Type each key, and wait for its diagnostics."""
        edits = []
        for offset, key in enumerate(keys, at):
            lines = self.text[:offset].split("\n")
            place = {"line": len(lines) - 1, "character": len(lines[-1])}
            self.text, self.version = self.text[:offset] + key + self.text[offset:], self.version + 1
            change = {"range": {"start": place, "end": place}, "text": key}
            params = {"textDocument": {"uri": self.uri, "version": self.version}, "contentChanges": [change]}
            start = time.perf_counter()
            self.send(method="textDocument/didChange", params=params)
            time.sleep(PAUSE * 0.8)  # by when the last edit's work in the background is done
            cpu = self.cpu()
            self.await_diagnostics()
            edits.append(Edit(time.perf_counter() - start - PAUSE, self.cpu() - cpu, self.text))
        return edits

    def cpu(self) -> float:
        """Return its seconds so far, with those of the children that have ended."""
        folder = Path("/proc", str(self.process.pid))
        own = sum(int((task / "schedstat").read_text().split()[0]) for task in (folder / "task").iterdir())
        children = (folder / "stat").read_text().rpartition(")")[2].split()[13:15]
        return own / 1e9 + sum(map(int, children)) / 100

    def megabytes(self, field: str) -> int:
        status = Path("/proc", str(self.process.pid), "status").read_text()
        return round(int(status.partition(field + ":")[2].split()[0]) * 1024 / 1e6)

    def close(self) -> None:
        self.process.communicate()


def parse_times(edits: list[Edit]) -> list[float]:
    """Return the seconds that one parse of each text takes."""
    texts = json.dumps([edit.text for edit in edits]).encode()
    return list(json.loads(subprocess.check_output(["go", "run", "./scripts/bench/parse"], cwd=ROOT, input=texts)))


def p95(seconds: list[float]) -> float:
    return statistics.quantiles(seconds, n=20, method="inclusive")[-1]


def report_edits(work: str, edits: list[Edit], parses: list[float], **more: object) -> None:
    walls = [edit.wall for edit in edits]
    details = {
        "median_ms": round(1000 * statistics.median(walls)),
        "median_CPU_ms": round(1000 * statistics.median(edit.cpu for edit in edits)),
        "parse_median_ms": round(1000 * statistics.median(parses)),
        "keys": len(edits),
    }
    report(f"{work}, p95", "One parse of each text, p95", [p95(walls)], [p95(parses)], **details, **more)


def check_out(root: Path) -> str:
    """Commit the mirror's Java in a new repository, and return the path of the file to edit."""
    archive = git(mirror(), "archive", "HEAD", "*.java")
    subprocess.run(["tar", "-x", "-C", root], input=archive, check=True)
    git(root, "init", "--quiet")
    git(root, "add", ".")
    git(root, "-c", "user.name=Bench", "-c", "user.email=bench@example.com", "commit", "--quiet", "--message", "Add")
    nearest = min(sorted(root.rglob("*.java")), key=lambda file: abs(file.read_bytes().count(b"\n") - 2000))
    return str(nearest.relative_to(root))


def edit_real_file(root: Path) -> None:
    path = check_out(root)
    text = (root / path).read_text()
    statement = re.compile(r"^\t+return ", re.MULTILINE).search(text, len(text) // 2)
    if not statement:
        raise SystemExit(f"{path} has no return in its second half")
    keys = "int typed = count(first, second) + 1; "
    details = {"file": Path(path).name, "lines": text.count("\n")}

    server = Server(root, path, text)
    changed = server.type(statement.start(), keys)
    server.close()
    git(root, "rm", "--quiet", "--cached", path)
    git(root, "-c", "user.name=Bench", "-c", "user.email=bench@example.com", "commit", "--quiet", "--message", "Remove")
    server = Server(root, path, text)
    new = server.type(statement.start(), keys)
    declared = server.type(server.text.rindex("}", 0, -len(FLAWED)), "private int typed = 1;")
    megabytes = server.megabytes("VmHWM")
    server.close()

    parses = parse_times(new + declared)
    report_edits("Diagnostics after a key in a method of a changed file", changed, parses[: len(new)], **details)
    report_edits("The same in a wholly new file", new, parses[: len(new)], MB=megabytes)
    report_edits("After a key in a new field of that file, which any method may use", declared, parses[len(new) :])


def edit_test_class(root: Path, methods: int) -> list[float]:
    """Return the CPU seconds of keys that rename the class, so that every method is checked."""
    head = "import static org.junit.Assert.*;\nimport java.util.*;\nimport org.junit.Test;\n\npublic class Names"
    server = Server(root, "NamesTest.java", head + " {\n" + "".join(TEST % i for i in range(methods)) + "}\n")
    edits = server.type(len(head), "Test")
    server.close()
    return [edit.cpu for edit in edits]


def large_repository() -> Path:
    root = ROOT / ".bench" / "large"
    if not (root / ".git" / "index").exists():
        measure(["go", "run", "./scripts/bench/project", "write", jdk_source(), root])
    shutil.rmtree(root / ".git" / "ragrev-project", ignore_errors=True)
    return root


def main() -> None:
    large, path = large_repository(), "one/java.base/java/util/ArrayList.java"
    first = Server(large, path, (large / path).read_text())
    first_peak = first.megabytes("VmHWM")
    first.close()
    idle = Server(large, path, (large / path).read_text())
    idle.type(idle.text.index("return size;"), "size++; ")
    idle.request("textDocument/codeLens", {"textDocument": {"uri": idle.uri}})  # which loads the retriever
    time.sleep(1)
    start, cpu = time.perf_counter(), idle.cpu()

    with tempfile.TemporaryDirectory() as work:
        edit_real_file(Path(work).resolve())
    with tempfile.TemporaryDirectory() as work:
        many, few = (edit_test_class(Path(work).resolve(), methods) for methods in (1000, 100))
    report("CPU for a key in the header of a class of 1,000 tests", "100 tests", many, few)

    time.sleep(max(0, start + IDLE - time.perf_counter()))
    memory = {"MB": idle.megabytes("VmRSS"), "peak_MB": idle.megabytes("VmHWM"), "peak_MB_at_first_index": first_peak}
    files = git(large, "ls-files").count(b"\n")
    spent, passed = idle.cpu() - cpu, time.perf_counter() - start
    idle.close()
    report(f"CPU of an idle server on {files:,} files", "The time that passed", [spent], [passed], **memory)


if __name__ == "__main__":
    main()
