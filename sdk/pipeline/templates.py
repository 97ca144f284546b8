"""Fitting finished layouts to the pages of a template."""

import math
from collections import defaultdict
from collections.abc import Hashable, Mapping, Sequence
from operator import attrgetter

import attrs

from ..config import Config
from ..domain.geometry import Canvas
from ..domain.layout import Element, Layout
from ..domain.roles import find_role
from ..domain.spec import LayoutSpec
from ..domain.theme import Theme
from ..text.measurement import measure_element
from ..text.styles import get_text_style
from ..text.tables import TableBlock
from .pages import find_page_of_kind
from .series import SeriesEntry, generate_pages
from .series_planning import OverflowPolicy
from .unpinning import get_label_roles, unpin_element, unpin_layout

_ASPECT_TOLERANCE = 0.005  # relative
_TABLE_WIDTH = 24  # in em, on a square slide

type _ColumnWidths = Mapping[Hashable, Sequence[float]]  # by `_get_table_key`


def fit_to_template(layouts: Sequence[Layout], canvas: Canvas, theme: Theme) -> list[Layout]:
    """Returns `layouts` on the template that has the slide size `canvas` and `theme`.

    A layout that was generated with that theme is kept, and plain boxes are scaled into the free
    area. The others are generated again from their content, as one series. Such a layout is split
    only if it does not fit one slide at the minimum font size.
    """
    results = [[layout] for layout in layouts]
    indices = []
    for index, layout in enumerate(layouts):
        if layout.source_format == "pptx":  # its shapes cannot be moved to another deck
            continue
        if layout.theme is None and not any(e.text or e.image or e.table for e in layout):
            results[index] = [_scale_boxes(layout, canvas, theme)]
        elif not _is_on_template(layout, canvas, theme):
            indices.append(index)
    widths = _share_column_widths([layouts[index] for index in indices], canvas, theme)
    specs = [
        SeriesEntry(_to_template_spec(layouts[i], canvas, theme, widths), i, i + 1) for i in indices
    ]
    labels = _get_roles([layouts[index] for index in indices])
    config = Config(engine="structured", model="slides", labels=labels)
    series = generate_pages(specs, config, 0, OverflowPolicy.SHRINK_OWN)
    for index, pages in zip(indices, series, strict=True):
        results[index] = pages
    return [layout for pages in results for layout in pages]


def _is_on_template(layout: Layout, canvas: Canvas, theme: Theme) -> bool:
    """The lengths of a theme are not compared, because they depend on the scale of the canvas."""
    get_identity = attrgetter("font_family", "heading_font_family", "pages")
    aspects = (value.width / value.height for value in (layout.canvas, canvas))
    return (
        layout.page is not None
        and layout.theme is not None
        and get_identity(layout.theme) == get_identity(theme)
        and math.isclose(*aspects, rel_tol=_ASPECT_TOLERANCE)
    )


def _get_table_key(element: Element) -> Hashable:
    """Equal for the parts of a table that continues on several pages."""
    return element.table and (element.id, element.table[0], element.column_widths)


def _share_column_widths(layouts: Sequence[Layout], canvas: Canvas, theme: Theme) -> _ColumnWidths:
    """New widths for each continued table. The old ones suit another width and another font."""
    parts = defaultdict[Hashable, list[Element]](list)
    for element in (e for layout in layouts for e in layout if e.table and e.column_widths):
        parts[_get_table_key(element)].append(element)

    def compute_widths(element: Element) -> list[float]:
        style = get_text_style("table", None, theme)
        block = measure_element(unpin_element(element), style, theme)
        assert isinstance(block, TableBlock)
        width = _TABLE_WIDTH * canvas.width / canvas.height
        return block.compute_column_widths(max(width, block.min_width))

    return {
        key: [max(column) for column in zip(*map(compute_widths, elements), strict=True)]
        for key, elements in parts.items()
        if len(elements) > 1
    }


def _to_template_spec(
    layout: Layout, canvas: Canvas, theme: Theme, column_widths: _ColumnWidths
) -> LayoutSpec:
    """A slide keeps its columns and its minimum font size. Nothing is optional, because writing
    must not omit an element that `layout` shows."""
    spec, is_slide = unpin_layout(layout), layout.medium == "slides"
    elements = [
        attrs.evolve(
            unpinned,
            optional=False,
            arrange="row" if is_slide and element.arrange == "row" else None,
            column_widths=column_widths.get(_get_table_key(element)),
        )
        for element, unpinned in zip(layout, spec.elements, strict=True)
    ]
    if layout.theme and layout.theme.font_files:  # they may cover a script that the template lacks
        theme = attrs.evolve(theme, font_files=layout.theme.font_files)
    if is_slide and layout.theme and layout.theme.min_font_size:
        min_size = layout.theme.min_font_size * canvas.height / layout.canvas.height
        theme = attrs.evolve(theme, min_font_size=min(min_size, theme.font_size or math.inf))
    return attrs.evolve(spec, canvas=canvas, elements=elements, theme=theme)


def _get_roles(layouts: Sequence[Layout]) -> dict[str, str]:
    """A role for each label that is not built in."""
    unknown = (e for layout in layouts for e in layout if find_role(e.label) is None)
    roles = {e.label: "table" if e.table else "image" if e.image else "text" for e in unknown}
    return roles | get_label_roles(layouts)


def _scale_boxes(layout: Layout, canvas: Canvas, theme: Theme) -> Layout:
    """Scales the canvas of `layout` uniformly, and centers it in the body of a page."""
    if (page := find_page_of_kind(theme, ("untitled", "content"))) is None:
        return layout
    body, source = page.body, layout.canvas
    scale = min(
        body.width * canvas.width / source.width, body.height * canvas.height / source.height
    )
    left = body.center_x * canvas.width - scale * source.width / 2
    top = body.center_y * canvas.height - scale * source.height / 2
    elements = [
        attrs.evolve(
            e,
            x=left + scale * e.x,
            y=top + scale * e.y,
            width=scale * e.width,
            height=scale * e.height,
        )
        for e in layout
    ]
    return attrs.evolve(layout, canvas=canvas, elements=elements, page=page.name, origin=None)
