"""`python -m sdk` is the `layout-sdk` command."""

from .cli import main

main(prog_name="layout-sdk")
