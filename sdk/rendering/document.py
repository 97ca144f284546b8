"""An SVG document of one layout, or a contact sheet of several."""

import math
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property, partial
from typing import TYPE_CHECKING, NamedTuple

import attrs

from ..domain.layout import Layout
from ..domain.report import Report
from .appearance import compute_body_font_size, has_content
from .contact_sheet import render_contact_sheet, render_packed_sheet
from .marks import render_marked_slide, render_marked_wireframe
from .markup import Rect, compute_id
from .svg import LONGER_SIDE, SvgFragment

if TYPE_CHECKING:
    from .definitions import Definitions

# The markup of a slide of a deck, given `is_raster`, the `density` of images, the `scale` in pixels
# per point, and the rectangle to clip to.
SlideRenderer = Callable[["Definitions", bool, float, float, Rect], str]

# A canvas is taken to be in pixels if its longer side is in this range, and its text is legible.
_MIN_PIXEL_SIDE, _MAX_PIXEL_SIDE, _MIN_PIXEL_FONT_SIZE = 50, 16_000, 5
_CELL_BORDER = '<rect width="100%" height="100%" fill="none" stroke="#000" stroke-opacity="0.3"/>'
_MAX_CELL_SIDE, _SINGLE_SLIDE_SIDE = 1280, 960
_MAX_ZOOMED_SLIDES = 4
_DEFAULT_PIXEL_COUNT = 1920 * 1080
_MAX_DENSITY, _HIGH_DENSITY_WIDTH = 2, 2000  # images are embedded for high-density displays


class RenderedDocument(NamedTuple):
    fragment: SvgFragment
    fonts: Sequence[bytes] | None  # the font files of the content. None if there is no content


@attrs.frozen
class SvgDocument:
    """A layout is drawn as a wireframe if it has no content, or if its report has violations.

    A slide that has an entry in `slide_renderers` is always drawn by that.
    """

    layouts: Sequence[Layout]
    reports: Sequence[Report]
    columns: int | None = None
    slide_renderers: Mapping[int, SlideRenderer] = attrs.field(factory=dict)  # by index

    @property
    def is_sheet(self) -> bool:
        return len(self.layouts) > 1

    @property
    def zoom(self) -> int:
        """PNG pixels per SVG pixel, unless all layouts are wireframes."""
        if self.slide_renderers:
            return 1 if len(self.layouts) > _MAX_ZOOMED_SLIDES else 2
        return 2 if self.is_sheet and not self._common_scale else 1

    @cached_property
    def _common_scale(self) -> float | None:
        """For a sheet of content on different canvases in pixels, unless `columns` is set."""
        canvases = {layout.canvas for layout in self.layouts}
        if self.columns or len(canvases) == 1 or any(r.violations for r in self.reports):
            return None
        if not all(has_content(x) and compute_pixel_scale(x) == 1 for x in self.layouts):
            return None
        return min(1, _MAX_CELL_SIDE / max(max(c.width, c.height) for c in canvases))

    def to_svg(self) -> str:
        return self.render(is_raster=False).fragment.to_svg()

    def render(self, is_raster: bool) -> RenderedDocument:
        """With `is_raster`, the SVG is input for resvg, which takes its fonts separately."""
        cells = {
            index: render_marked_wireframe(layout, report.violations)
            for index, (layout, report) in enumerate(zip(self.layouts, self.reports, strict=True))
            if index not in self.slide_renderers and (report.violations or not has_content(layout))
        }
        if len(cells) == len(self.layouts):
            return RenderedDocument(self._arrange_cells(cells), None)
        # These modules import the font libraries, which are slow to load.
        from .content import ContentRenderer
        from .definitions import Definitions

        texts = [(e.text, e.table, e.font) for layout in self.layouts for e in layout]
        definitions = Definitions(font_prefix=compute_id(ascii(texts).encode()))
        for index, layout in enumerate(self.layouts):
            if renderer := self.slide_renderers.get(index):
                side = LONGER_SIDE if self.is_sheet else _SINGLE_SLIDE_SIDE
                render = partial(renderer, definitions, is_raster, self.zoom)
                cells[index] = render_marked_slide(
                    render, layout, self.reports[index].violations, side
                )
            elif index not in cells:
                sides = layout.canvas.width, layout.canvas.height
                scale = LONGER_SIDE / max(sides) if self.is_sheet else compute_pixel_scale(layout)
                scale = self._common_scale or scale
                width, height = (max(round(side * scale), 1) for side in sides)
                density = min(max(_HIGH_DENSITY_WIDTH / width, 1), _MAX_DENSITY)
                path = f"$.layouts[{index}]" if self.is_sheet else "$"
                content = ContentRenderer(
                    layout, definitions, path, scale, density, is_raster
                ).render()
                content += _CELL_BORDER if self.is_sheet else ""
                cells[index] = SvgFragment(width, height, content)
        fragment, fonts = self._arrange_cells(cells), definitions.fonts.build_subsets()
        content = f"{definitions.render({} if is_raster else fonts)}\n{fragment.content}"
        return RenderedDocument(fragment._replace(content=content), list(fonts.values()))

    def _arrange_cells(self, cells: dict[int, SvgFragment]) -> SvgFragment:
        if not self.is_sheet:
            return cells[0]
        names = [layout.name or "" for layout in self.layouts]
        if self._common_scale:
            sizes = (f"{x.canvas.width:g} x {x.canvas.height:g}" for x in self.layouts)
            captions = names if len(set(names)) > 1 else list(sizes)
            return render_packed_sheet([cells[index] for index in sorted(cells)], captions)
        if len(set(names)) == 1:
            names = [f"{name} {number}".strip() for number, name in enumerate(names, 1)]
        columns = self.columns
        if self.slide_renderers and not columns:  # few columns keep the slides legible
            columns = max(math.ceil(math.sqrt(len(cells) / 2)), 2)
        return render_contact_sheet([cells[index] for index in sorted(cells)], names, columns)


def compute_pixel_scale(layout: Layout) -> float:
    """Pixels per canvas unit."""
    width, height = layout.canvas.width, layout.canvas.height
    is_legible = compute_body_font_size(layout) >= _MIN_PIXEL_FONT_SIZE
    if is_legible and _MIN_PIXEL_SIDE <= max(width, height) <= _MAX_PIXEL_SIDE:
        return 1
    scale = math.sqrt(_DEFAULT_PIXEL_COUNT / width / height)
    return min(scale, _MAX_PIXEL_SIDE / max(width, height))
