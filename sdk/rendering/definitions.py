"""The `<defs>` that the layouts of an SVG document share: images, fonts, clip paths, gradients."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager

import attrs

from ..domain.assets import AssetSource, encode_data_uri, read_asset
from ..domain.geometry import Array, Box
from ..domain.images import read_image_aspect
from ..errors import SpecError
from .bitmaps import downscale_image, sample_pixels
from .embedded_fonts import FontCollection
from .markup import AttributeValue, compute_id, format_tag

IMAGE_HEIGHT = 1000  # of every `<image>`, before it is transformed


@attrs.define
class ImageDefinition:
    id: str
    data: bytes
    aspect: float
    path: str  # the JSON path of the first element's source, for errors
    pixel_height: float = 0  # the largest that any element needs

    def sample_pixels(self, crop: Box) -> Array:
        with prefix_errors(self.path):
            return sample_pixels(self.data, crop)

    def encode_uri(self) -> str:
        """A data URI of the image, downscaled to `pixel_height`."""
        longer_side = self.pixel_height * max(self.aspect, 1)
        with prefix_errors(self.path):
            return encode_data_uri(downscale_image(self.data, longer_side))

    def render(self) -> str:
        size, uri = {"width": IMAGE_HEIGHT * self.aspect, "height": IMAGE_HEIGHT}, self.encode_uri()
        # The viewport has the source's exact aspect ratio, which downscaling rounds.
        return format_tag("image", id=self.id, **size, preserveAspectRatio="none", href=uri)


class Definitions:
    """Ids are hashes of what they define, so documents can be inlined in the same HTML page."""

    def __init__(self, font_prefix: str) -> None:
        self.fonts = FontCollection(font_prefix)
        self._images: dict[AssetSource, ImageDefinition] = {}
        self._tags: dict[str, str] = {}

    def add_tag(self, name: str, content: str, **attributes: AttributeValue) -> str:
        """Returns the `url()` that refers to the tag."""
        id_ = compute_id(format_tag(name, content, **attributes).encode())
        self._tags[id_] = format_tag(name, content, id=id_, **attributes)
        return f"url(#{id_})"

    def load_image(self, source: AssetSource, path: str) -> ImageDefinition:
        """Reads only the header. Raises a `SpecError` at `path`."""
        if source not in self._images:
            with prefix_errors(path):
                data = read_asset(source)
                image = ImageDefinition(compute_id(data), data, read_image_aspect(data), path)
            self._images[source] = self._images.setdefault(data, image)  # files may be identical
        return self._images[source]

    def add_image(self, id_: str, load: Callable[[], ImageDefinition]) -> ImageDefinition:
        """`load` is called only for the first image with `id_`."""
        if (key := id_.encode()) not in self._images:
            self._images[key] = load()
        return self._images[key]

    def render(self, fonts: Mapping[str, bytes]) -> str:
        """`fonts` has the files to embed, by family name."""
        # The weight range prevents synthetic bold: each file already has the required weight.
        rules = "".join(
            f"@font-face{{font-family:{family};font-weight:1 1000;"
            f"src:url({encode_data_uri(data)})}}"
            for family, data in fonts.items()
        )
        images = [image.render() for key, image in self._images.items() if isinstance(key, bytes)]
        tags = [format_tag("style", rules), *self._tags.values(), *images]
        return format_tag("defs", "\n".join(tags))


@contextmanager
def prefix_errors(path: str) -> Iterator[None]:
    try:
        yield
    except SpecError as error:
        raise SpecError(error.prefix_faults(path)) from None
