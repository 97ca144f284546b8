"""The font sizes of a slide. Constants are in points of a slide that is 540 points high."""

import math
from typing import TYPE_CHECKING

from sdk.domain.roles import PROSE_ROLES, Role
from sdk.text.measurement import TextBlock
from sdk.text.typesetting import fit_font_size

from .presets import MIN_TITLE_RATIO, floor_font_size
from .tree import compute_text_length

if TYPE_CHECKING:
    from .slides import SlideComposer

_BODY_SIZES = {"cover": 24, "section": 20, "statement": 40, "quotation": 22, "content": 24}
_SPARSE_BODY_SIZE, _MAX_TEMPLATE_BODY_SIZE, _TITLE_SIZE = 28, 28, 36
_SIZE_STEP = 2
_MAX_TABLE_SIZE = 24
_WRAPPED_TABLE_SIZE, _WRAPPED_CODE_SIZE = 16, 13  # below these, wrapping is the smaller flaw
_MIN_UNSPLIT_SIZE = 15  # of a table or code; below this, a page break is the smaller flaw
# Of the body size.
_COVER_TITLE_RATIO, _QUOTATION_RATIO, _TABLE_RATIO, _CODE_RATIO = 2.35, 1.65, 0.88, 0.9
_STATEMENT_CAPTION_RATIO, _HEADING_RATIO, _QUOTE_RATIO = 0.55, 1.1, 1.4
_TITLE_FACTORS, _TEMPLATE_TITLE_FACTORS = (1, 0.89, 0.84), (1, 0.9, 0.82, 0.75)
_MAX_TITLE_HEIGHT, _BODY_HEIGHT = 0.25, 0.7  # of the slide
_MAX_QUOTE_LINES = 3.5
_TABLE_SLACK = 1.15  # of the width that keeps every word of a table whole

_Size = tuple[int, int | None]  # a width, and a height if a template gives one


class SlideSizes:
    """Lengths are in steps."""

    def __init__(self, slide: "SlideComposer", body_box: _Size, title_box: _Size) -> None:
        self._slide, self._body_box = slide, body_box
        sizes = slide.template.get_font_sizes(slide.canvas) if slide.template else (None, None)
        self._template_title_size, self._template_body_size = (
            size and size * slide.hints.scale for size in sizes
        )
        self._fitted_title_size = self._fit_title(*title_box)
        self.ideal_body_size = self._compute_ideal_body_size()

    def _compute_ideal_body_size(self) -> float:
        slide, page = self._slide, self._slide.template
        is_sparse = (
            not slide.is_cover
            and PROSE_ROLES.issuperset(slide.roles)
            and len(slide.root.leaf_roles) <= 2
            and compute_text_length(slide.nodes) < 90
        )
        # A series takes the smallest size of its slides, so each starts from the largest.
        is_sparse |= slide.style.is_series and not slide.is_cover
        size = (_SPARSE_BODY_SIZE if is_sparse else _BODY_SIZES[slide.style.kind]) * slide.point
        if page is None:
            size = slide.pinned_em or size
        elif slide.title or not slide.is_cover:
            own_size = self._template_body_size if slide.is_cover else slide.pinned_em
            size = own_size or self._template_body_size or size
            size = min(size, _MAX_TEMPLATE_BODY_SIZE * slide.point)
        if self._fitted_title_size and not (slide.pinned_em and page is None):
            size = min(size, (self._fitted_title_size - 1) / MIN_TITLE_RATIO)
        return max(size, slide.min_font_size)

    def list_size_factors(self) -> list[float]:
        """Of the ideal body size, in steps of 2 points at the usual sizes."""
        step = max(_SIZE_STEP * self._slide.point / self.ideal_body_size, 1 / 16)
        return [1 - index * step for index in range(math.ceil(0.6 / step))]

    def _fit_title(self, width: int, height: int | None) -> float | None:
        """On a template or in a series, a slightly smaller size is preferred to a further line."""
        slide, page = self._slide, self._slide.template
        if not (slide.title and (page or slide.style.is_series)):
            return None
        default_size = _TITLE_SIZE * slide.point * (1.5 if slide.is_cover else 1)
        size = ideal = self._template_title_size or default_size
        if (block := slide.title.block) is None:
            return ideal
        max_height = height or 1.2 * ideal
        if not slide.is_cover:
            for factor in _TEMPLATE_TITLE_FACTORS if page else _TITLE_FACTORS:
                size = floor_font_size(factor * ideal)
                if block.wrap(width / size).height * size <= max_height:
                    break
            else:  # it takes a further line at any size
                size = floor_font_size(_TITLE_FACTORS[-1] * ideal)
            max_height = max(max_height, _MAX_TITLE_HEIGHT * (slide.height or math.inf))
        return fit_font_size(block, width, max_height, size, slide.min_font_size)

    def get_title_size(self, em: float, density: float) -> float:
        slide = self._slide
        if self._fitted_title_size:
            return self._fitted_title_size
        if slide.is_cover:
            return _COVER_TITLE_RATIO * em
        # Only a very long title or a crowded slide reduces it.
        size = min(_TITLE_SIZE * slide.point, 2.7 * em) * math.pow(density, 0.25)
        length = compute_text_length([node for node in slide.nodes[:1] if node.role == "title"])
        return 0.84 * size if length * size > 1.45 * slide.width else size

    def get_role_sizes(self, em: float) -> dict[Role, float]:
        """The sizes that differ from their usual ratio to the body size `em`."""
        slide, sizes = self._slide, dict[Role, float]()
        if slide.style.kind == "quotation":
            return {"quote": _QUOTATION_RATIO * em}
        if slide.style.kind == "statement":
            return {"caption": _STATEMENT_CAPTION_RATIO * em}
        if slide.template or (
            slide.style.is_series and not (slide.is_cover or slide.theme.type_scale)
        ):
            sizes["heading"] = em if slide.is_cover else _HEADING_RATIO * em
        table_ratio = _TABLE_RATIO if slide.style.is_series else 1
        ratios: dict[Role, float] = {
            "table": table_ratio,
            "code": _CODE_RATIO,
            "quote": _QUOTE_RATIO,
        }
        for role in ratios.keys() & slide.roles:
            sizes[role] = min(ratios[role] * em, slide.max_sizes.get(role) or self._fit_role(role))
        if "quote" in sizes:
            sizes["quote"] = max(sizes["quote"], em)
        return sizes

    def _fit_role(self, role: Role) -> float:
        """The largest size that suits every table, block of code or quotation."""
        nodes = (node for top in self._slide.nodes for node in top.iter_subtree())
        sizes = [self._fit_block(n.block, role) for n in nodes if n.role == role and n.block]
        return min(sizes, default=math.inf)

    def _fit_block(self, block: TextBlock, role: Role) -> float:
        point, (width, height) = self._slide.point, self._body_box
        unwrapped_size = width / max(block.max_width, 1)
        if role == "quote":
            return _MAX_QUOTE_LINES * unwrapped_size / math.sqrt(block.paragraph_count)
        whole_word_size = width / (_TABLE_SLACK * max(block.min_width, 1))
        min_size = min(_WRAPPED_TABLE_SIZE * point, whole_word_size)
        size = max(unwrapped_size, _WRAPPED_CODE_SIZE * point if role == "code" else min_size)
        size = min(size, _MAX_TABLE_SIZE * point)
        body_height = height or _BODY_HEIGHT * (self._slide.height or math.inf)
        unsplit_size = body_height / block.wrap(width / size).height
        return min(size, unsplit_size) if unsplit_size >= _MIN_UNSPLIT_SIZE * point else size
