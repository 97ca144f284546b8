"""The image parts of a deck. Each image is stored once, in a format that PowerPoint reads."""

from ....domain.assets import detect_media_type, encode_data_uri, is_svg
from ....domain.geometry import Box
from ....domain.images import open_raster_image, read_orientation
from ....rendering.bitmaps import downscale_image
from ....rendering.definitions import ImageDefinition, prefix_errors
from ....rendering.markup import format_tag
from ...graphics import rasterize_svg
from ...optional_dependencies import require_module
from .archive import Archive, Relationships
from .markup import to_percentage

_MAX_SIDE, _SVG_FALLBACK_SIDE = 3840, 1600  # in pixels
_SVG_EXTENSION = (
    '<a:extLst><a:ext uri="{{96DAC541-7B7A-43D3-8B79-37D633B846F1}}"><asvg:svgBlip r:embed="{}" '
    'xmlns:asvg="http://schemas.microsoft.com/office/drawing/2016/SVG/main"/></a:ext></a:extLst>'
)


class ImageStore:
    def __init__(self, archive: Archive) -> None:
        self._archive = archive
        self._parts: dict[str, list[str]] = {}  # by image id: a raster image, and then any SVG

    def format_fill(self, image: ImageDefinition, crop: Box, relationships: Relationships) -> str:
        """The `blipFill` of a picture."""
        if image.id not in self._parts:
            with prefix_errors(image.path):
                self._parts[image.id] = list(map(self._add_part, _convert_image(image)))
        raster_id, *svg_ids = (relationships.add_part("image", p) for p in self._parts[image.id])
        extension = "".join(map(_SVG_EXTENSION.format, svg_ids))
        blip = format_tag("a:blip", extension, **{"r:embed": raster_id})
        insets = {"l": crop.left, "t": crop.top, "r": 1 - crop.right, "b": 1 - crop.bottom}
        source = format_tag("a:srcRect", **{k: to_percentage(v) or None for k, v in insets.items()})
        return f"<p:blipFill>{blip}{source}<a:stretch><a:fillRect/></a:stretch></p:blipFill>"

    def _add_part(self, content: bytes) -> str:
        media_type = detect_media_type(content)
        suffix = media_type.removeprefix("image/").removesuffix("+xml")
        part = self._archive.reserve_name(f"ppt/media/picture{{}}.{suffix}")
        self._archive.add_file(part, content, media_type)
        return part


def _convert_image(image: ImageDefinition) -> list[bytes]:
    if is_svg(image.data):
        return [_create_svg_fallback(image.data, image.aspect), image.data]
    return [image.data if _is_portable(image.data) else downscale_image(image.data, _MAX_SIDE)]


def _is_portable(data: bytes) -> bool:
    """Whether every viewer shows the file as it is measured, and it discloses no location."""
    from PIL import ExifTags, Image

    with open_raster_image(data) as image:
        is_supported = image.format != "WEBP" and image.mode != "CMYK"
        has_location = ExifTags.IFD.GPSInfo in Image.Image.getexif(image)
        return is_supported and read_orientation(image) == 1 and not has_location


def _create_svg_fallback(data: bytes, aspect: float) -> bytes:
    """The PNG that the format requires beside an SVG."""
    require_module("resvg_py", "pptx")

    size = {
        name: max(round(_SVG_FALLBACK_SIDE * min(ratio, 1)), 1)
        for name, ratio in (("width", aspect), ("height", 1 / aspect))
    }
    # As the source of an `image`, the SVG cannot load other files.
    image = format_tag("image", **size, href=encode_data_uri(data))
    return rasterize_svg(format_tag("svg", image, **size, xmlns="http://www.w3.org/2000/svg"))
