"""Speaker notes, and the notes master that they require."""

from ....domain.geometry import Box, Canvas
from ....rendering.markup import format_tag
from ....rendering.palette import complete_colors
from ....text.segmentation import is_right_to_left, split_paragraphs
from .archive import Archive, Relationships
from .markup import (
    MASTER_COLOR_MAP,
    NOTES_PAGE,
    RECTANGLE,
    format_common_data,
    format_lines,
    format_part,
    format_placeholder,
    format_transform,
)
from .theme_part import add_theme_part, format_color_map

_MARGIN = 54
_NOTES_STYLE = '<p:notesStyle><a:lvl1pPr><a:defRPr sz="1200"/></a:lvl1pPr></p:notesStyle>'


def add_notes_master(archive: Archive, slide: Canvas) -> str:
    """Returns the name of the part."""
    relationships = Relationships(archive.reserve_name("ppt/notesMasters/notesMaster{}.xml"))
    palette = complete_colors(None)
    relationships.add_part("theme", add_theme_part(archive, palette, "Arial", "Arial"))
    width, middle = NOTES_PAGE.width - 2 * _MARGIN, NOTES_PAGE.height / 2
    scale = min(width / slide.width, (middle - 1.5 * _MARGIN) / slide.height)
    x = (NOTES_PAGE.width - scale * slide.width) / 2
    image = Box(x, _MARGIN, scale * slide.width, scale * slide.height)
    text = Box(_MARGIN, middle, width, middle - _MARGIN)
    image_frame, text_frame = (format_transform(box) + RECTANGLE for box in (image, text))
    shapes = _format_shapes(image_frame, text_frame, "<a:p/>")
    content = shapes + format_color_map(palette) + _NOTES_STYLE
    archive.add_part(relationships, format_part("p:notesMaster", content), "notesMaster")
    return relationships.part


def add_notes(archive: Archive, notes: str, slide: Relationships, master: str) -> None:
    """`master` is the name of the notes master."""
    relationships = Relationships(archive.reserve_name("ppt/notesSlides/notesSlide{}.xml"))
    relationships.add_part("notesMaster", master)
    relationships.add_part("slide", slide.part)
    slide.add_part("notesSlide", relationships.part)
    shapes = _format_shapes("", "", "".join(map(_format_paragraph, split_paragraphs(notes))))
    archive.add_part(relationships, format_part("p:notes", shapes + MASTER_COLOR_MAP), "notesSlide")


def _format_paragraph(lines: list[str]) -> str:
    direction = '<a:pPr algn="r" rtl="1"/>' * is_right_to_left(" ".join(lines))
    return format_tag("a:p", direction + format_lines(lines))


def _format_shapes(image_properties: str, text_properties: str, paragraphs: str) -> str:
    image = format_placeholder(
        '<p:cNvPr id="2" name="Slide Image"/>', {"type": "sldImg"}, image_properties, ""
    )
    text = format_placeholder(
        '<p:cNvPr id="3" name="Notes"/>',
        {"type": "body", "idx": "1"},
        text_properties,
        f"<a:bodyPr/>{paragraphs}",
    )
    return format_common_data(image + text)
