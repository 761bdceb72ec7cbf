"""Usage: python -m ragrev_train export SRC DST | prepare SRC DST | train WORK | estimate WORK"""

import sys
import traceback
from pathlib import Path

from . import parent


def run(arguments: list[str]) -> None:
    # Each command imports only what it needs, since importing transformers takes seconds.
    match arguments:
        case ["export", source, destination]:
            from .export import export

            export(Path(source), Path(destination))
        case ["prepare", source, destination]:
            from .prepare import prepare

            prepare(Path(source), Path(destination))
        case ["train" | "estimate" as command, work]:
            from .job import train

            parent.follow()
            train(Path(work), estimate_only=command == "estimate")
        case _:
            raise parent.Refusal(__doc__)


def main() -> int:
    try:
        run(sys.argv[1:])
    except KeyboardInterrupt:
        return 130
    except parent.Refusal as error:
        parent.tell("error", message=str(error))
    except ModuleNotFoundError as error:
        traceback.print_exc()
        parent.tell("error", message=f"{sys.executable} lacks the module {error.name}; install it there")
    except Exception as error:
        traceback.print_exc()
        parent.tell("error", message=f"{type(error).__name__}: {error}")
    else:
        return 0
    return 1


sys.exit(main())
