"""The peers of draft.py. Each converts a Llama checkpoint once, and keeps the result."""

import http.client
import json
import os
import socket
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

# Takes a prompt, how many tokens to write, and whether to start with an empty cache.
Writer = Callable[[list[int], int, bool], list[int]]

CONTEXT = 832  # our budgets, in and out


def genai(checkpoint: Path, folder: Path, threads: int) -> Writer:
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


def write_gguf(checkpoint: Path, path: Path) -> None:
    """conda-forge's llama.cpp comes without its converter."""
    import torch  # noqa: F401, I001 - before the others, for its C++ library
    import gguf
    from safetensors.torch import load_file

    config = json.loads((checkpoint / "config.json").read_text())
    bpe = json.loads((checkpoint / "tokenizer.json").read_text())["model"]
    heads = {"q_proj": config["num_attention_heads"], "k_proj": config["num_key_value_heads"]}
    out = gguf.GGUFWriter(partial := path.with_suffix(".part"), "llama")
    out.add_block_count(config["num_hidden_layers"])
    out.add_context_length(config["max_position_embeddings"])
    out.add_embedding_length(config["hidden_size"])
    out.add_feed_forward_length(config["intermediate_size"])
    out.add_head_count(heads["q_proj"])
    out.add_head_count_kv(heads["k_proj"])
    out.add_layer_norm_rms_eps(config["rms_norm_eps"])
    out.add_rope_freq_base(config["rope_theta"])
    out.add_tokenizer_model("gpt2")
    out.add_tokenizer_pre("smollm")
    out.add_token_list(sorted(bpe["vocab"], key=bpe["vocab"].get))
    out.add_token_merges([merge if isinstance(merge, str) else " ".join(merge) for merge in bpe["merges"]])
    out.add_eos_token_id(config["eos_token_id"])

    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    for name, tensor in load_file(checkpoint / "model.safetensors").items():
        data = tensor.float().numpy()
        if count := heads.get(name.split(".")[-2]):  # llama.cpp rotates neighbouring channels
            data = data.reshape(count, 2, -1, data.shape[1]).swapaxes(1, 2).reshape(data.shape)
        kind = gguf.GGMLQuantizationType.Q8_0 if data.ndim == 2 else gguf.GGMLQuantizationType.F32
        out.add_tensor(names.get_name(name, try_suffixes=[".weight"]), gguf.quantize(data, kind), raw_dtype=kind)
    path.parent.mkdir(parents=True, exist_ok=True)
    out.write_header_to_file()
    out.write_kv_data_to_file()
    out.write_tensors_to_file()
    out.close()
    partial.replace(path)


@contextmanager
def llama(program: str, checkpoint: Path, path: Path, threads: int) -> Iterator[Writer]:
    if not path.exists():
        subprocess.run([sys.executable, __file__, checkpoint, path], check=True)
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]

    def call(route: str, body: dict[str, Any] | None = None) -> Any:
        connection = http.client.HTTPConnection("127.0.0.1", port)
        connection.request("POST" if body else "GET", route, json.dumps(body) if body else None)
        reply = json.load(connection.getresponse())
        connection.close()
        if "error" in reply:
            raise ConnectionError(f"llama-server: {reply['error']}")
        return reply

    def write(prompt: list[int], count: int, cold: bool) -> list[int]:
        greedy = {"temperature": 0, "ignore_eos": True, "return_tokens": True}
        return list(
            call("/completion", {"prompt": prompt, "n_predict": count, "cache_prompt": not cold, **greedy})["tokens"]
        )

    flags = f"--host 127.0.0.1 --port {port} --threads {threads} --ctx-size 1024 --parallel 1 --cache-ram 0 --offline"
    environment = {**os.environ, "MKL_NUM_THREADS": str(threads)}
    with subprocess.Popen([program, "--model", path, "--verbosity", "1", *flags.split()], env=environment) as server:
        try:
            while server.poll() is None:
                with suppress(ConnectionError):
                    call("/health")
                    break
                time.sleep(0.2)
            else:
                sys.exit("llama-server did not start")
            yield write
        finally:
            server.terminate()


if __name__ == "__main__":
    write_gguf(Path(sys.argv[1]), Path(sys.argv[2]))
