"""Fine-tunes a generator on token ids, and rewrites checkpoints in the form that ragrev-lsp converts.

ragrev-lsp carries these sources and runs them. They build no prompt, write no ONNX, and use no network
but that between the processes of one training run.
"""
