"""llama.cpp, built for this CPU from the source that llama-cpp-python ships. The build takes minutes, and is kept."""

import os
import sqlite3  # noqa: F401 - llama_cpp needs it, and it needs conda's C++ library, which a peer would shut out
import subprocess
import sys
import tarfile
from pathlib import Path
from typing import Any

import rows

VERSION = "0.3.38"
FOLDER = rows.ROOT / ".bench" / f"llama_cpp_python-{VERSION}"


def build() -> None:
    def run(*command: str | Path) -> None:
        subprocess.run(command, check=True, stdout=sys.stderr)

    if not FOLDER.exists():
        source = ["--no-deps", "--no-binary", "llama-cpp-python", f"llama-cpp-python=={VERSION}"]
        run(sys.executable, "-m", "pip", "download", *source, "--dest", FOLDER.parent)
        with tarfile.open(f"{FOLDER}.tar.gz") as archive:
            archive.extractall(FOLDER.parent, filter="data")
    options = ["-DCMAKE_BUILD_TYPE=Release", "-DGGML_NATIVE=ON", "-DBUILD_SHARED_LIBS=ON", "-DLLAMA_BUILD_COMMON=OFF"]
    run("cmake", "-S", FOLDER / "vendor" / "llama.cpp", "-B", FOLDER / "build", *options)
    run("cmake", "--build", FOLDER / "build", "--target", "llama", "--parallel", str(os.cpu_count()))
    (FOLDER / "built").touch()


def load(model: Path, threads: int, context: int) -> Any:
    """Return a llama_cpp.Llama, with flash attention as in llama.cpp's own programs."""
    if not (FOLDER / "built").exists():
        build()
    os.environ["LLAMA_CPP_LIB_PATH"] = str(FOLDER / "build" / "bin")
    sys.path.insert(0, str(FOLDER))
    from llama_cpp import Llama

    return Llama(str(model), n_ctx=context, n_threads=threads, n_threads_batch=threads, flash_attn=True, verbose=False)
