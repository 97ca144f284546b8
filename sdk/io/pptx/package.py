"""A deck as an OPC package: a ZIP archive of parts that refer to each other by relationships.

python-pptx rejects templates, slide shows and strict files, and rewrites every part on saving.
Here a part is parsed on first use, and only parts that were marked as modified are serialized.
"""

import copy
import io
import posixpath
import zipfile
from collections.abc import Iterator, Set
from contextlib import contextmanager
from functools import lru_cache
from typing import NamedTuple
from urllib.parse import unquote

from ...errors import LayoutError, SpecError
from ..sources import check_size
from . import CONTENT_TYPES
from .nodes import Node, find_nodes, list_relationship_ids, parse_xml, remove_node, serialize_xml

ROOT_PART = ""
CONTENT_TYPES_PART = "[content_types].xml"
_COMPOUND_FILE_SIGNATURE = b"\xd0\xcf\x11\xe0"


class Relationship(NamedTuple):
    type: str  # the last segment of its URI, such as "slideLayout"
    target: str  # a part name


@lru_cache(maxsize=4096)
def _normalize_part_name(name: str) -> str:
    """Part names are case-insensitive, and may be percent-encoded."""
    return posixpath.normpath(unquote(name).replace("\\", "/")).lstrip("/").lower()


def get_relationships_part(part: str) -> str:
    directory, name = posixpath.split(part)
    return posixpath.join(directory, "_rels", f"{name}.rels")


class Package:
    def __init__(self, content: bytes) -> None:
        self._content, self._archive = content, zipfile.ZipFile(io.BytesIO(content))
        check_size(sum(entry.file_size for entry in self._archive.infolist()))
        self.entries = {_normalize_part_name(e.filename): e for e in self._archive.infolist()}
        self._modified_parts: set[str] = set()
        self._initially_reachable: set[str] = set()  # set when a relationship is removed
        self._roots: dict[str, Node] = {}
        self._relationships: dict[str, dict[str, Relationship]] = {}
        self._part_names: dict[Node, str] = {}
        self.main_part = self.find_related_part(ROOT_PART, "officeDocument") or ROOT_PART
        if not self.main_part or not self.load_part(self.main_part).tag.endswith("}presentation"):
            raise SpecError.at("$", "is not a PowerPoint deck: it has no presentation part")

    def read_part(self, part: str) -> bytes:
        return self._archive.read(self.entries[part])

    def load_part(self, part: str) -> Node:
        if part not in self._roots:
            root = self._roots.setdefault(part, parse_xml(self.read_part(part)))
            self._part_names[root] = part
        return self._roots[part]

    def find_part_name(self, node: Node) -> str | None:
        """The loaded part that contains `node`."""
        return self._part_names.get(node.getroottree().getroot())

    def edit_part(self, part: str) -> Node:
        self._modified_parts.add(part)
        return self.load_part(part)

    def read_relationships(self, part: str) -> dict[str, Relationship]:
        """By id, without those whose target is external."""
        if (name := get_relationships_part(part)) not in self.entries:
            return {}
        if name not in self._relationships or name in self._modified_parts:
            self._relationships[name] = self._parse_relationships(part, name)
        return self._relationships[name]

    def _parse_relationships(self, part: str, name: str) -> dict[str, Relationship]:
        return {
            node.get("Id"): Relationship(
                node.get("Type").rpartition("/")[2],
                _normalize_part_name(posixpath.join(posixpath.dirname(part), node.get("Target"))),
            )
            for node in find_nodes(self.load_part(name), "Relationship")
            if node.get("TargetMode") != "External"
        }

    def find_related_part(self, part: str, relationship_type: str) -> str | None:
        matches = (r for r in self.read_relationships(part).values() if r.type == relationship_type)
        return next((r.target for r in matches if r.target in self.entries), None)

    def list_reachable_parts(self) -> set[str]:
        reached, pending = {ROOT_PART}, [ROOT_PART]
        while pending:
            targets = {r.target for r in self.read_relationships(pending.pop()).values()}
            pending += targets - reached
            reached |= targets
        return reached

    def remove_relationships(self, part: str, ids: Set[str]) -> None:
        """`serialize` omits the parts that this makes unreachable."""
        self._initially_reachable = self._initially_reachable or self.list_reachable_parts()
        for node in list(self.edit_part(get_relationships_part(part))):
            if node.get("Id") in ids:
                remove_node(node)

    def list_slides(self) -> list[tuple[Node, str]]:
        """The `sldId` node and the part name of each slide, in presentation order."""
        relationships = self.read_relationships(self.main_part)
        nodes = find_nodes(self.load_part(self.main_part), "sldIdLst/sldId")
        return [(node, relationships[list_relationship_ids(node)[0]].target) for node in nodes]

    def set_content_type(self, suffix: str) -> None:
        """Make the package valid for a file name with `suffix`, if that is a deck's suffix."""
        if (content_type := CONTENT_TYPES.get(suffix)) is None:
            return
        macro_part = self.find_related_part(self.main_part, "vbaProject")
        types = self.load_part(CONTENT_TYPES_PART)
        for node in types.iter("{*}Default", "{*}Override"):
            if node.get("ContentType") in set(CONTENT_TYPES.values()) - {content_type}:
                if macro_part and "macroEnabled" not in content_type:
                    reason = f"the deck has macros, which a {suffix} file cannot hold"
                    raise SpecError.at("$.path", f"{reason}; use {suffix[:-1]}m")
                node.set("ContentType", content_type)
                self._modified_parts.add(CONTENT_TYPES_PART)

    def serialize(self) -> bytes:
        """The original bytes, if no part was modified."""
        if not self._modified_parts:
            return self._content
        initial_parts = self._initially_reachable
        removed = initial_parts and initial_parts - self.list_reachable_parts()
        for node in find_nodes(self.load_part(CONTENT_TYPES_PART), "Override"):
            if _normalize_part_name(node.get("PartName")) in removed:
                self.edit_part(CONTENT_TYPES_PART).remove(node)
        removed |= set(map(get_relationships_part, removed))
        with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
            archive.comment = self._archive.comment
            for part, entry in self.entries.items():
                if part in removed:
                    continue
                is_modified = part in self._modified_parts
                content = serialize_xml(self._roots[part]) if is_modified else self.read_part(part)
                archive.writestr(copy.copy(entry), content)
        return file.getvalue()


@contextmanager
def open_package(content: bytes) -> Iterator[Package]:
    """Parts are parsed lazily, so corruption can raise any exception inside the `with` block."""
    if content.startswith(_COMPOUND_FILE_SIGNATURE):
        raise SpecError.at("$", "is a .ppt file or has a password; save it as a plain .pptx")
    with report_damage():
        yield Package(content)


@contextmanager
def report_damage() -> Iterator[None]:
    """Converts any exception from reading the parts of a package to a `SpecError`."""
    try:
        yield
    except (LayoutError, MemoryError):
        raise
    except Exception as error:
        raise SpecError.at("$", f"is damaged, or is not a PowerPoint deck: {error!r}") from error
