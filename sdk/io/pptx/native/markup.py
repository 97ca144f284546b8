"""Fragments of PresentationML that slides, masters and notes share."""

from collections.abc import Iterable

from ....domain.geometry import BoxLike, Canvas
from ....rendering.markup import AttributeValue, format_tag
from ....rendering.style import escape_markup
from ..slide_size import to_emu

OFFICE_URI = "http://schemas.openxmlformats.org/officeDocument/2006"
XML_DECLARATION = '<?xml version="1.0" encoding="UTF-8" standalone="yes"?>\n'
NO_FILL, NO_OUTLINE = "<a:noFill/>", "<a:ln><a:noFill/></a:ln>"
RECTANGLE = '<a:prstGeom prst="rect"><a:avLst/></a:prstGeom>'
MASTER_COLOR_MAP = "<p:clrMapOvr><a:masterClrMapping/></p:clrMapOvr>"
INSET_NAMES = "lIns", "tIns", "rIns", "bIns"
MAX_MARGIN = 51_206_400  # of a paragraph, in EMU
NOTES_PAGE = Canvas(540, 720)
_NAMESPACES = {
    "xmlns:a": "http://schemas.openxmlformats.org/drawingml/2006/main",
    "xmlns:p": "http://schemas.openxmlformats.org/presentationml/2006/main",
    "xmlns:r": f"{OFFICE_URI}/relationships",
}
_TREE_PROPERTIES = (
    '<p:nvGrpSpPr><p:cNvPr id="1" name=""/><p:cNvGrpSpPr/><p:nvPr/></p:nvGrpSpPr><p:grpSpPr/>'
)


def to_percentage(fraction: float) -> int:
    """In thousandths of a percent."""
    return round(fraction * 100_000)


def format_part(root: str, content: str, /, **attributes: AttributeValue) -> bytes:
    return (XML_DECLARATION + format_tag(root, content, **_NAMESPACES, **attributes)).encode()


def format_common_data(shapes: str, name: str | None = None, background: str = "") -> str:
    """The `cSld` of a slide, slide layout, master or notes page. `background` is a fill."""
    background = background and f"<p:bg><p:bgPr>{background}<a:effectLst/></p:bgPr></p:bg>"
    tree = f"<p:spTree>{_TREE_PROPERTIES}{shapes}</p:spTree>"
    return format_tag("p:cSld", background + tree, name=name)


def format_bounds(box: BoxLike, offset: str = "off", extent: str = "ext") -> str:
    return (
        f'<a:{offset} x="{to_emu(box.x)}" y="{to_emu(box.y)}"/>'
        f'<a:{extent} cx="{to_emu(box.width)}" cy="{to_emu(box.height)}"/>'
    )


def format_transform(box: BoxLike) -> str:
    return f"<a:xfrm>{format_bounds(box)}</a:xfrm>"


def format_spacing(name: str, points: float) -> str:
    """A `lnSpc`, `spcBef` or `spcAft`, within the range of the schema."""
    return f'<a:{name}><a:spcPts val="{min(round(points * 100), 158_400)}"/></a:{name}>'


def format_placeholder(identity: str, attributes: dict[str, str], shape: str, body: str) -> str:
    """`identity` is a `cNvPr`. `shape` and `body` are the content of `spPr` and `txBody`."""
    return (
        f'<p:sp><p:nvSpPr>{identity}<p:cNvSpPr><a:spLocks noGrp="1"/></p:cNvSpPr>'
        f"<p:nvPr>{format_tag('p:ph', **attributes)}</p:nvPr></p:nvSpPr>"
        f"<p:spPr>{shape}</p:spPr>{body and format_tag('p:txBody', body)}</p:sp>"
    )


def format_shape(identity: str, shape: str, body: str = "", is_text_box: bool = False) -> str:
    """Like `format_placeholder`, for a shape that inherits nothing."""
    flag = ' txBox="1"' * is_text_box
    return (
        f"<p:sp><p:nvSpPr>{identity}<p:cNvSpPr{flag}/><p:nvPr/></p:nvSpPr>"
        f"<p:spPr>{shape}</p:spPr>{body and format_tag('p:txBody', body)}</p:sp>"
    )


def format_lines(lines: Iterable[str]) -> str:
    """The content of a paragraph without formatting."""
    runs = (f"<a:r><a:t>{escape_markup(line)}</a:t></a:r>" * bool(line) for line in lines)
    return "<a:br/>".join(runs)


def format_slide_number(text: str) -> str:
    guid = "{6A1D3C52-8F0B-4E7A-9C45-2B7E5D10F3A8}"  # any GUID; it only identifies the field
    return f'<a:fld id="{guid}" type="slidenum"><a:t>{text}</a:t></a:fld>'
