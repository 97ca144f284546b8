"""The style of one page: its kind, its template, and the font sizes that its series shares."""

import math
from collections.abc import Mapping
from enum import IntEnum
from typing import Literal, NamedTuple

from .roles import Role
from .theme import PageTemplate

SlideKind = Literal["cover", "section", "statement", "quotation", "content"]
"""A statement or a quotation is short, and has no title. Pages of other media are `content`."""
RoleSizes = Mapping[Role, float]
"""Font sizes in canvas units. That of `text` is the body size, from which the others derive."""

PAGE_IMAGE_ROLES: tuple[Role, ...] = ("image", "logo")  # for the `image` box of a template's page

_MAX_SERIES_WORD_WIDTH = 30  # in em


class PageStyle(NamedTuple):
    kind: SlideKind = "content"
    template: PageTemplate | None = None
    is_series: bool = False  # whether margins and the title's position must not depend on content
    is_split: bool = False  # whether it is one of several pages of a spec
    max_sizes: RoleSizes = {}  # noqa: RUF012
    min_body_size: float = 0
    may_tighten: bool = True  # whether gaps may shrink for content that does not fit otherwise

    @property
    def max_word_width(self) -> float:
        """In em. A longer word, such as a URL, is broken in preference to a smaller font."""
        return _MAX_SERIES_WORD_WIDTH if self.is_series else math.inf


class FitLevel(IntEnum):
    OVERFLOWING = 0
    BROKEN_WORDS = 1
    CRAMPED = 2  # it has narrow columns, tight gaps or small images
    COMFORTABLE = 3


class PageFit(NamedTuple):
    """How a spec fits its canvas in a `PageStyle`, and at which font sizes."""

    level: FitLevel
    has_omissions: bool
    role_sizes: RoleSizes  # the values for `PageStyle.max_sizes` that its content calls for
    font_sizes: Mapping[str, float]  # by the id of each text and table
    widths: Mapping[str, float]  # likewise
