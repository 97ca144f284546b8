"""The page's images as data URIs. The data of each is stored once."""

from collections import Counter
from collections.abc import Mapping
from itertools import count
from typing import NamedTuple

from ...rendering.definitions import ImageDefinition
from .stylesheet import format_rule

_BLANK_IMAGE = "data:image/svg+xml,%3Csvg%20xmlns='http://www.w3.org/2000/svg'/%3E"


class ImageSource(NamedTuple):
    """An image that several elements show is the `content` of their class, in `rule`.

    An SVG is never inlined: as an image, it can neither run a script nor load a resource.
    """

    src: str
    class_name: str | None = None
    rule: str | None = None


def encode_images[K](images: Mapping[K, ImageDefinition]) -> dict[K, ImageSource]:
    use_counts = Counter(image.id for image in images.values())
    sources: dict[str, ImageSource] = {}
    numbers = count(1)
    for image in {image.id: image for image in images.values()}.values():
        uri = image.encode_uri()
        if use_counts[image.id] == 1:
            sources[image.id] = ImageSource(uri)
        else:
            name = f"source-{next(numbers)}"
            rule = format_rule(f".{name}", {"content": f'url("{uri}")'})
            sources[image.id] = ImageSource(_BLANK_IMAGE, name, rule)
    return {key: sources[image.id] for key, image in images.items()}
