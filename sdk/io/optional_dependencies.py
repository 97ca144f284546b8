"""Libraries that only some formats need."""

from importlib.util import find_spec

from ..errors import MissingLibraryError


def require_module(module: str, extra: str) -> None:
    if find_spec(module) is None:
        raise MissingLibraryError(f'{module} is not installed: pip install "layout-sdk[{extra}]"')
