"""The `layout-sdk` command, a thin wrapper around the API."""

import atexit
import gc
import io
import sys
from typing import Any

import click

from ..errors import LayoutError, SpecError
from .adaptation import adapt
from .conversion import convert, render
from .evaluation import evaluate
from .generation import generate, models, refine
from .reporting import report_error
from .snapping import snap
from .training import train
from .validation import repair, validate

_GC_THRESHOLD = 100_000  # allocations; a large data set has millions of objects, and no cycles


class _ErrorReportingGroup(click.Group):
    def __call__(self, *arguments: Any, **keywords: Any) -> Any:
        """The entry point of the process. The collector would take a sixth of a typical run."""
        gc.set_threshold(_GC_THRESHOLD)
        atexit.register(gc.freeze)  # skips the full collections at shutdown
        return super().__call__(*arguments, **keywords)

    def invoke(self, context: click.Context) -> Any:
        if isinstance(sys.stdout, io.TextIOWrapper):  # a label may have any Unicode characters
            sys.stdout.reconfigure(errors="backslashreplace")
        try:
            return super().invoke(context)
        except LayoutError as error:
            context.exit(report_error(error))
        except BrokenPipeError:
            raise  # click exits without a message
        except OSError as error:
            context.exit(report_error(SpecError.at("$", str(error))))


main = _ErrorReportingGroup(
    "layout-sdk",
    [generate, adapt, refine, validate, repair, snap, convert, render, models, train, evaluate],
    help="""Places boxes on a canvas.

    The file name - means standard input. The exit status is 0 for success, 1 for violations or
    no solution, and 2 for invalid input.""",
    context_settings={"help_option_names": ["-h", "--help"]},
)
click.version_option(package_name="layout-sdk")(main)
