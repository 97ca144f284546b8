"""Restoring the origins that layouts lose when they are serialized as native JSON."""

from collections import defaultdict, deque
from collections.abc import Sequence

import attrs

from ..domain.layout import Layout
from ..domain.origin import SourceFile
from .categories import MAX_CLASS_ID, collect_embedded_categories
from .reading import ReadOptions, detect_format, read_files
from .sources import Source, open_source
from .yolo.dataset import UNIT_CANVAS


def restore_origins(
    layouts: Sequence[Layout], source: Source
) -> tuple[list[Layout], list[SourceFile]]:
    """Assigns each layout the origin of the next layout of the same name in `source`, if any."""
    with open_source(source):
        files = read_files(source, None, _infer_read_options(layouts, source))
    originals = [original for _, file_layouts in files for original in file_layouts]
    by_name: dict[str | None, deque[Layout]] = defaultdict(deque)
    for original in originals:
        is_only_match = len(layouts) == len(originals) == 1
        by_name[layouts[0].name if is_only_match else original.name].append(original)
    restored = [
        attrs.evolve(layout, origin=by_name[layout.name].popleft().origin)
        if by_name[layout.name]
        else layout
        for layout in layouts
    ]
    return restored, [file for file, _ in files]


def _infer_read_options(layouts: Sequence[Layout], source: Source) -> ReadOptions:
    """The canvas and the category names that the layouts must have been read with."""
    canvases = list(dict.fromkeys(layout.canvas for layout in layouts))
    if detect_format(source) != "json":
        return ReadOptions(canvases[0] if len(canvases) == 1 else None)
    ids = {entry["name"]: entry["id"] for entry in collect_embedded_categories(layouts)}
    is_usable = all(type(id_) is int and 0 <= id_ <= MAX_CLASS_ID for id_ in ids.values())
    categories = ids if ids and is_usable else None
    return ReadOptions(canvases[0] if canvases else UNIT_CANVAS, categories, allows_unnamed=True)
