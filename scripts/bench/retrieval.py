"""Time dense search beside FAISS, and lexical search beside CommentFinder's method on scikit-learn.

Needs Go, a JDK's src.zip, and a Python with numpy, faiss and scikit-learn. It prints a line of JSON for each peer:

    python scripts/bench/retrieval.py [--source SRC_ZIP] [--size N] [--queries N] [--threads N]

The sides take turns on the same queries, and only the search itself is timed.
"""

import argparse
import difflib
import json
import os
import random
import re
import shutil
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import faiss
import numpy as np
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.preprocessing import normalize

ROOT = Path(__file__).resolve().parents[2]
OURS = ["go", "run", "./scripts/bench/index"]
DIM, HITS, CLUSTERS, WARM_UP = 768, 30, 500, 5

Answer = tuple[list[int], float]
Search = Callable[[Any], Answer]


@contextmanager
def ours(threads: int, *args: object) -> Iterator[Search]:
    environment = {**os.environ, "GOMAXPROCS": str(threads)}
    command = [*OURS, *map(str, args)]
    with subprocess.Popen(
        command, cwd=ROOT, env=environment, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
    ) as go:

        def search(query: Any) -> Answer:
            assert go.stdin and go.stdout
            print(json.dumps(query), file=go.stdin, flush=True)
            reply = json.loads(go.stdout.readline())
            return reply["ids"], reply["seconds"]

        yield search


def timed(search: Callable[[Any], Any]) -> Search:
    def run(query: Any) -> Answer:
        start = time.perf_counter()
        ids = search(query)
        return list(ids), time.perf_counter() - start

    return run


def race(sides: dict[str, Search], queries: Sequence[Any]) -> dict[str, list[Answer]]:
    answers: dict[str, list[Answer]] = {name: [] for name in sides}
    for query in queries:
        for name, search in sides.items():
            answers[name].append(search(query))
            time.sleep(0.02)  # lets a peer's spinning threads go to sleep
    return {name: runs[WARM_UP:] for name, runs in answers.items()}


def report(work: str, peer: str, answers: dict[str, list[Answer]], **more: float) -> None:
    mine, theirs = (statistics.median(seconds for _, seconds in answers[name]) for name in ("ours", peer))
    times = {"ours_seconds": round(mine, 5), "peer_seconds": round(theirs, 5), "ratio": round(theirs / mine, 2)}
    print(json.dumps({"work": work, "peer": peer, **more, **times}), flush=True)


def dense(args: argparse.Namespace, scratch: Path) -> None:
    rng = np.random.default_rng(1)
    count = args.size + args.queries
    vectors = rng.standard_normal((CLUSTERS, DIM), dtype=np.float32)[rng.integers(CLUSTERS, size=count)]
    vectors += 0.7 * rng.standard_normal((count, DIM), dtype=np.float32)
    faiss.normalize_L2(vectors)
    indexed = vectors[: args.size]
    indexed.tofile(scratch / "vectors")

    faiss.omp_set_num_threads(args.threads)
    flat = faiss.IndexFlatIP(DIM)
    refined = faiss.index_factory(DIM, "SQ8,RFlat", faiss.METRIC_INNER_PRODUCT)
    refined.k_factor = 2
    refined.train(indexed)
    flat.add(indexed)
    refined.add(indexed)

    def peer(index: Any) -> Search:
        return timed(lambda query: index.search(query[None], HITS)[1][0])

    with ours(args.threads, "dense", scratch / "vectors", DIM, scratch) as search:
        sides = {"ours": lambda q: search(q.tolist()), "FAISS flat": peer(flat), "FAISS 8-bit, refined": peer(refined)}
        answers = race(sides, list(vectors[args.size :]))
    pairs = zip(answers["ours"], answers["FAISS flat"], strict=True)
    recall = statistics.mean(len({*found} & {*exact}) / HITS for (found, _), (exact, _) in pairs)
    for name in list(sides)[1:]:
        report(f"dense top {HITS} of {args.size} x {DIM}", name, answers, threads=args.threads, recall=round(recall, 4))


def lexical(args: argparse.Namespace, scratch: Path) -> None:
    listed = subprocess.run([*OURS, "methods", args.source], cwd=ROOT, check=True, stdout=subprocess.PIPE).stdout
    # As in the paper's data, a method is one line of spaced tokens, and at most 512 of them.
    tokens = (re.findall(r"\w+|\S", json.loads(line)) for line in listed.splitlines())
    methods = [" ".join(method) for method in tokens if len(method) <= 512]
    if len(methods) < args.size + args.queries:
        raise SystemExit(f"{args.source} has only {len(methods)} methods; lower --size")
    random.Random(1).shuffle(methods)
    indexed, queries = methods[: args.size], methods[args.size :][: args.queries]
    (scratch / "methods").write_text("\n".join(map(json.dumps, indexed)))

    counts = CountVectorizer(max_df=0.5)
    matrix = normalize(counts.fit_transform(indexed)).T.tocsr()

    def comment_finder(method: str) -> list[int]:
        cosines = (counts.transform([method]) @ matrix).toarray()[0]
        nearest = np.argpartition(cosines, -10)[-10:].tolist()
        return sorted(nearest, key=lambda i: -difflib.SequenceMatcher(None, method, indexed[i]).ratio())

    with ours(args.threads, "lexical", scratch / "methods", scratch) as search:
        answers = race({"ours": search, "CommentFinder": timed(comment_finder)}, queries)
    report(f"lexical search of {args.size} methods", "CommentFinder", answers, threads=args.threads)


def main() -> None:
    javac = shutil.which("javac")
    jdk = os.environ.get("JAVA_HOME") or (javac and Path(javac).resolve().parents[1]) or "."
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--source", type=os.path.abspath, default=str(Path(jdk, "lib", "src.zip")))
    parser.add_argument("--size", type=int, default=134_000)
    parser.add_argument("--queries", type=int, default=200 + WARM_UP)
    parser.add_argument("--threads", type=int, default=os.cpu_count() or 1)
    args = parser.parse_args()
    if not Path(args.source).is_file():
        parser.error(f"there is no {args.source}; name a JDK's src.zip with --source")
    for work in (dense, lexical):
        with tempfile.TemporaryDirectory() as scratch:
            work(args, Path(scratch))


if __name__ == "__main__":
    main()
