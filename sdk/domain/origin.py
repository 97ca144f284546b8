"""The file that a layout was read from, so that writing it back loses nothing."""

from collections.abc import Hashable
from pathlib import Path
from typing import Any, Self

import attrs

ANNOTATION_FORMATS = frozenset({"coco", "yolo"})


@attrs.frozen(eq=False)
class SourceFile:
    """A file or data set as it was read. All of its layouts share one instance."""

    format: str
    path: Path | None  # None for a stream
    content: Any = attrs.field(repr=False)  # defined by the format's reader, and never modified
    root: Path | None = None  # the directory that was read, if the file was found within one
    # The normalized label of each class that a data set declares, used or not.
    label_keys: frozenset[str] = attrs.field(default=frozenset(), repr=False)

    @property
    def relative_path(self) -> Path | None:
        """`path` within `root`. None for a file or data set that was read on its own."""
        if self.path is None or self.root is None or self.root == self.path:
            return None
        return self.path.relative_to(self.root)

    def __deepcopy__(self, memo: object) -> Self:
        return self


@attrs.frozen
class Origin:
    """The source of a layout. It is excluded from the layout's JSON and from equality."""

    file: SourceFile
    key: Hashable  # identifies the layout within the file, such as a slide's index
