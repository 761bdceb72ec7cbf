"""Talks to the ragrev-lsp process that started this one."""

import json
import os
import sys
import threading


class Refusal(Exception):
    """A failure whose message tells the user the cause and the next step."""


def tell(event: str, **fields: object) -> None:
    """Sends one event as a line of JSON, in one write, since several processes share the pipe."""
    sys.stdout.write(json.dumps({"event": event, **fields}) + "\n")
    sys.stdout.flush()


def follow() -> None:
    """Ends this process when the parent closes its input or is killed, so that no orphan holds the GPU."""

    def wait() -> None:
        while os.read(0, 1):
            pass
        os._exit(130)

    threading.Thread(target=wait, daemon=True).start()
