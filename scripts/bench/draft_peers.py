"""The peers of draft.py and local_review.py. Each converts a Llama checkpoint once, and keeps the result."""

import itertools
import json
import os
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path

import native_llama
import sides

# Takes a prompt, how many tokens to write, and whether to start with an empty cache.
Writer = Callable[[list[int], int, bool], list[int]]

CONTEXT = 832  # our budgets, in and out


def genai(checkpoint: Path, threads: int) -> Writer:
    folder = sides.kept(checkpoint) / "genai"
    if not (folder / "genai_config.json").exists():
        # Loaded after onnxruntime, torch would be left with the system's older C++ library.
        build = "import runpy, torch; runpy.run_module('onnxruntime_genai.models.builder', run_name='__main__')"
        command = [sys.executable, "-c", build, "-i", str(checkpoint), "-o", str(folder), "-c", str(folder / "cache")]
        options = ["accuracy_level=4", "prune_lm_head=true", "hf_token=false"]
        subprocess.run(
            [*command, "-p", "int8", "-e", "cpu", "--extra_options", *options], check=True, stdout=sys.stderr
        )

    import onnxruntime_genai as og

    og.disable_telemetry_events()
    config = og.Config(str(folder))
    config.overlay(json.dumps({"model": {"decoder": {"session_options": {"intra_op_num_threads": threads}}}}))
    model = og.Model(config)
    params = og.GeneratorParams(model)
    params.set_search_options(do_sample=False, max_length=CONTEXT + 1, min_length=CONTEXT + 1)
    generator = og.Generator(model, params)
    read: list[int] = []

    def write(prompt: list[int], count: int, cold: bool) -> list[int]:
        shared = 0 if cold else len(os.path.commonprefix([read, prompt[:-1]]))
        if read:
            generator.rewind_to(shared)
        read[:] = prompt
        generator.append_tokens(prompt[shared:])
        for _ in range(count):
            generator.generate_next_token()
        return list(generator.get_sequence(0)[len(prompt) :])

    return write


def llama(checkpoint: Path, threads: int, context: int = CONTEXT + 1) -> Writer:
    path = sides.kept(checkpoint) / "q8_0.gguf"
    if not path.exists():
        subprocess.run([sys.executable, Path(__file__).parents[1] / "to_gguf.py", checkpoint, path], check=True)
    model = native_llama.load(path, threads, context)

    def write(prompt: list[int], count: int, cold: bool) -> list[int]:
        if cold:
            model.reset()
        return list(itertools.islice(model.generate(prompt, temp=0), count))

    return write
