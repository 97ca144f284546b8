"""Writing an OPC package: parts, their content types and their relationships."""

import io
import posixpath
import zipfile
from collections.abc import Iterator
from itertools import count
from urllib.parse import urlsplit

from ....domain.links import encode_link
from ....rendering.markup import format_tag
from ..package import get_relationships_part
from .markup import OFFICE_URI, XML_DECLARATION

PACKAGE_URI = "http://schemas.openxmlformats.org/package/2006"
_DEFAULT_TYPES = {
    "rels": "application/vnd.openxmlformats-package.relationships+xml",
    "xml": "application/xml",
}
_COMPRESSED_TYPES = "image/png", "image/jpeg", "image/gif"


class Relationships:
    """The relationships of the part named `part`."""

    def __init__(self, part: str) -> None:
        self.part = part
        self._entries: dict[str, tuple[str, str]] = {}  # the type and the target, by id
        self._ids: dict[tuple[str, str], str] = {}
        self._new_ids = (id_ for n in count(1) if (id_ := f"rId{n}") not in self._entries)

    def add_part(self, relationship_type: str, part: str, id_: str | None = None) -> str:
        """Returns the id of the relationship."""
        target = posixpath.relpath(f"/{part}", f"/{posixpath.dirname(self.part)}")
        return self._add_entry((relationship_type, target), id_)

    def add_link(self, link: str | None) -> str | None:
        """None unless `link` is to the web, mail or a phone. A relative link would open a file."""
        if not (link and (target := encode_link(link))):
            return None
        url = urlsplit(link.strip())
        is_absolute = url.netloc if url.scheme.startswith("http") else url.scheme
        return self._add_entry(("hyperlink", target), None) if is_absolute else None

    def _add_entry(self, entry: tuple[str, str], id_: str | None) -> str:
        id_ = self._ids[entry] = id_ or self._ids.get(entry) or next(self._new_ids)
        self._entries[id_] = entry
        return id_

    def serialize(self) -> bytes:
        entries = (
            format_tag(
                "Relationship",
                Id=id_,
                Type=f"{PACKAGE_URI if '/' in type_ else OFFICE_URI}/relationships/{type_}",
                Target=target,
                TargetMode="External" if type_ == "hyperlink" else None,
            )
            for id_, (type_, target) in self._entries.items()
        )
        return _format_index("Relationships", "".join(entries), "relationships")


def _format_index(root: str, content: str, namespace: str) -> bytes:
    return (
        XML_DECLARATION + format_tag(root, content, xmlns=f"{PACKAGE_URI}/{namespace}")
    ).encode()


def get_content_type(kind: str) -> str:
    """`kind` is such as "theme" or "presentationml.slide"."""
    return f"application/vnd.openxmlformats-officedocument.{kind}+xml"


class Archive:
    def __init__(self) -> None:
        self.root = Relationships("")
        self._files: dict[str, tuple[bytes, str | None]] = {}
        self._used_names: set[str] = set()  # in lowercase
        self._names: dict[str, Iterator[str]] = {}

    def reserve_name(self, pattern: str) -> str:
        """An unused part name, with a number in place of `{}` in `pattern`."""
        names = self._names.setdefault(pattern, map(pattern.format, count(1)))
        return next(name for name in names if name.lower() not in self._used_names)

    def add_file(self, name: str, content: bytes, content_type: str | None = None) -> None:
        """Only a file of relationships has no `content_type`."""
        self._files[name] = content, content_type
        self._used_names.add(name.lower())

    def add_part(self, relationships: Relationships, content: bytes, kind: str) -> None:
        """Adds a PresentationML part of `kind`, such as "slide", with its relationships."""
        self.add_file(relationships.part, content, get_content_type(f"presentationml.{kind}"))
        self.add_relationships(relationships)

    def add_relationships(self, relationships: Relationships) -> None:
        self.add_file(get_relationships_part(relationships.part), relationships.serialize())

    def serialize(self) -> bytes:
        """Equal parts give equal bytes, since no entry has a timestamp."""
        self.add_relationships(self.root)
        types = [
            format_tag("Default", Extension=k, ContentType=v) for k, v in _DEFAULT_TYPES.items()
        ]
        types += [
            format_tag("Override", PartName=f"/{name}", ContentType=content_type)
            for name, (_, content_type) in self._files.items()
            if content_type
        ]
        index = _format_index("Types", "".join(types), "content-types")
        files = {"[Content_Types].xml": (index, None), **self._files}
        with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
            for name, (content, content_type) in files.items():
                is_compressed = content_type in _COMPRESSED_TYPES
                method = zipfile.ZIP_STORED if is_compressed else zipfile.ZIP_DEFLATED
                archive.writestr(zipfile.ZipInfo(name), content, method)
        return file.getvalue()
