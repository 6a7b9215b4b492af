"""The table of commands, and how a run ends."""

import atexit
import gc
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from difflib import get_close_matches
from importlib import import_module
from pathlib import Path

from cyclopts import App, CycloptsError, MissingArgumentError, Parameter

import vic3d
from vic3d.cli.printing import print_error
from vic3d.cli.stopping import stoppable
from vic3d.errors import UserError

COMMANDS = {
    "info": "Show a table's rows and columns, and how the file was read.",
    "cluster": "Find the clusters, and write labels, solids and a model to a folder.",
    "compare": "Run other clustering methods on the same rows, and score them.",
    "apply": "Label another table with a saved model.",
    "query": "Pick out the rows inside some solids of a saved model.",
    "shapes": "Measure and compare the shapes of solids.",
    "track": "Follow clusters through time.",
}
USER_MISTAKE, INTERRUPTED = 2, 130


def main(arguments: Sequence[str] | None = None) -> int:
    """Run a command, and return the exit code."""
    arguments = list(sys.argv[1:] if arguments is None else arguments)
    try:
        with stoppable(), _few_collections():
            _check_spelling(arguments[0] if arguments else "")
            return _app()(arguments)
    except CycloptsError as error:
        command = " ".join(["vic3d", *(error.command_chain or ())])
        print_error(f"{_without_secrets(_complaint(error, arguments), arguments)} See `{command} --help`.")
    except UserError as error:
        print_error(str(error))
    except MemoryError:
        print_error("There is not enough memory. Use fewer rows (--where) or a wider --bandwidth.")
    except KeyboardInterrupt:
        print_error("Stopped.")
        return INTERRUPTED
    return USER_MISTAKE


def window(file: str | None = None, /) -> int:
    """Visual, interactive 3-D clustering. With no command, opens the window.

    Parameters
    ----------
    file
        A table, a recipe or sample:NAME to open; a sample when left out.
    """
    return import_module("vic3d.gui").launch(file)


def _app() -> App:
    app = App(
        name="vic3d",
        usage="vic3d [FILE]  or  vic3d COMMAND ...",
        default_command=window,
        default_parameter=Parameter(negative=(), show_default=False),
        version=lambda: vic3d.__version__,
        help_epilogue="To try it: vic3d cluster sample:penguins --out results --image --report",
        help_format="plaintext",
        print_error=False,
        exit_on_error=False,
        suppress_keyboard_interrupt=False,
        result_action="return_int_as_exit_code_else_zero",
    )
    for position, (name, summary) in enumerate(COMMANDS.items()):
        app.command(f"vic3d.cli.{name}:{name}", name=name, help=summary, sort_key=position)
    return app


@contextmanager
def _few_collections() -> Iterator[None]:
    """Imports make many objects that last. Searching them for garbage, often and at exit, slows a small job much."""
    usual = gc.get_threshold()
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
    try:
        yield
    finally:
        gc.set_threshold(*usual)


def _check_spelling(first: str) -> None:
    """Without this, a mistyped command would be taken for a file to open in the window."""
    meant = get_close_matches(first, COMMANDS, n=1, cutoff=0.75)
    if meant and first not in COMMANDS and first.isalpha() and not Path(first).exists():
        raise UserError(f"There is no command or file {first!r}. Did you mean `vic3d {meant[0]}`?")


def _complaint(error: CycloptsError, arguments: Sequence[str]) -> str:
    """Of something that was not typed at all, the parser says that it "requires an argument"."""
    missing = error.argument if isinstance(error, MissingArgumentError) else None
    if missing is None or missing.name in arguments or error.unused_tokens:
        return str(error).strip()
    return f"{missing.name} {missing.parameter.metavar or ''}".strip() + " is missing."


def _without_secrets(message: str, arguments: Sequence[str]) -> str:
    """The parser repeats what it cannot place, which may be a database URL."""
    from vic3d.recipe import Source

    for argument in arguments:
        for secret in Source.model_construct(
            location=argument.partition("=")[2] if argument[:2] == "--" else argument
        ).secrets():
            message = message.replace(secret, "***").replace(repr(secret)[1:-1], "***")
    return message
