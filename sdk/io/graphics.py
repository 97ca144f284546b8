"""SVG and PNG files."""

import math
from collections.abc import Sequence
from contextlib import suppress
from functools import cache, partial

from ..domain import limits
from ..domain.layout import Layout
from ..domain.report import Report
from ..errors import MissingLibraryError, SpecError
from ..rendering.document import SlideRenderer, SvgDocument
from ..rendering.marks import render_marked_wireframe
from ..rendering.svg import SvgFragment, render_text
from ..text.faces import load_bundled_faces
from .optional_dependencies import require_module
from .pptx.deck import get_slide_index

_ZOOM, _MAX_PIXELS, _MAX_SIDE = 2, 40e6, 16_000


def render_svg(layout: Layout, report: Report | None) -> str:
    """With a `report`, any layout but a slide of a deck is drawn as a wireframe."""
    document = render_layouts([layout], [Report() if report is None else report], None)
    if report is None or document.slide_renderers:
        return document.to_svg()
    return render_marked_wireframe(layout, report.violations).to_svg()


def render_layouts(
    layouts: Sequence[Layout], reports: Sequence[Report] | None, columns: int | None
) -> SvgDocument:
    """One layout, or several as a contact sheet captioned with their names."""
    if not 0 < len(layouts) <= limits.MAX_LAYOUTS_PER_SHEET:
        message = (
            f"an image needs 1 to {limits.MAX_LAYOUTS_PER_SHEET} layouts, got {len(layouts):,}"
        )
        raise SpecError.at("$.layouts", message)
    slide_renderers: dict[int, SlideRenderer] = {}
    for index, layout in enumerate(layouts):
        if get_slide_index(layout) is not None:
            from .pptx.picture.slide import render_slide  # imports lxml
            from .pptx.scene.building import build_scene

            with suppress(SpecError):  # a slide with damaged styles is drawn as a wireframe
                slide_renderers[index] = partial(render_slide, layout, build_scene(layout))
    return SvgDocument(layouts, reports or [Report()] * len(layouts), columns, slide_renderers)


def to_png(document: SvgDocument) -> bytes:
    require_module("resvg_py", "png")
    from resvg_py import svg_to_bytes

    fragment, fonts = document.render(is_raster=True)
    width, height = max(fragment.width, 1), max(fragment.height, 1)
    max_zoom = min(math.sqrt(_MAX_PIXELS / width / height), _MAX_SIDE / max(width, height))
    svg = SvgFragment(width, height, fragment.content).to_svg()
    if fonts is None:
        _require_system_font()
        return svg_to_bytes(svg, zoom=min(_ZOOM, max_zoom))
    return rasterize_svg(svg, min(document.zoom, max_zoom), fonts, document.is_sheet)


def rasterize_svg(
    svg: str,
    zoom: float | None = None,
    fonts: Sequence[bytes] = (),
    uses_system_fonts: bool = False,
) -> bytes:
    """A PNG. The bundled fonts serve captions, and text in SVG image sources."""
    from resvg_py import svg_to_bytes

    faces = load_bundled_faces()
    return svg_to_bytes(
        svg,
        zoom=zoom,
        skip_system_fonts=not uses_system_fonts,
        font_data=list(fonts),
        font_files=[str(face.source) for face in faces],
        sans_serif_family=faces[0].family,
        serif_family=faces[0].family,  # the last resort of resvg
    )


@cache
def _require_system_font() -> None:
    """Without a font, the rasterizer silently omits text."""
    from resvg_py import svg_to_bytes

    blank, with_text = (
        SvgFragment(9, 9, render_text(text, 0, 9, 9, "#000")).to_svg() for text in ("", "M")
    )
    if svg_to_bytes(blank) == svg_to_bytes(with_text):
        raise MissingLibraryError("labels in a PNG need a font: install DejaVu Sans or Arial")
