"""Giving specs the theme of a PowerPoint template, before they are laid out."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache, partial
from io import IOBase

import attrs

from ..domain.spec import LayoutSpec
from ..domain.theme import Theme
from .optional_dependencies import require_module
from .sources import FileOrStream, open_source


@contextmanager
def open_template(file: FileOrStream) -> Iterator[bytes]:
    """Yields the content of `file`, as in `open_source`. A seekable stream keeps its position,
    because one template is read to lay out a deck, and again to write it."""
    require_module("pptx", "pptx")
    with open_source(file) as source:
        stream = source.path_or_stream
        position = stream.tell() if isinstance(stream, IOBase) and stream.seekable() else None
        content = source.read_bytes()
        if position is not None:
            stream.seek(position)
        yield content


class SpecTemplate:
    def __init__(self, file: FileOrStream) -> None:
        with open_template(file) as content:
            from .pptx.theme import parse_template, parse_theme

            self._canvas, self._theme = parse_template(content)
        self._scale_theme = lru_cache(partial(parse_theme, content))

    def apply_to(self, spec: LayoutSpec, uses_slide_size: bool) -> LayoutSpec:
        """The fields that the spec's own theme sets override the template's."""
        if not spec.has_content:
            return spec
        canvas = self._canvas if uses_slide_size else spec.canvas
        theme = self._theme if canvas == self._canvas else self._scale_theme(canvas)
        overrides = attrs.asdict(
            spec.theme or Theme(), recurse=False, filter=lambda field, value: value != field.default
        )
        return attrs.evolve(spec, canvas=canvas, theme=attrs.evolve(theme, **overrides))
