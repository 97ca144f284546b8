"""The package of a new deck: the masters of a template, and none of its content or metadata."""

import posixpath
import re

from ....rendering.markup import format_tag
from ....rendering.style import escape_markup
from ..nodes import find_node, index_children, parse_xml, serialize_xml
from ..package import CONTENT_TYPES_PART, Package, get_relationships_part
from ..reading import read_canvas
from ..selection import select_slides
from .archive import PACKAGE_URI, Archive, Relationships, get_content_type
from .markup import XML_DECLARATION, format_part
from .notes import add_notes_master

_DESIGN_TYPES = "slideMaster", "notesMaster", "handoutMaster", "theme", "tableStyles", "font"
# The children of `presentation` that a new deck has, in the order of the schema.
_NODE_ORDER = (
    *("sldMasterIdLst", "notesMasterIdLst", "handoutMasterIdLst", "sldIdLst", "sldSz", "notesSz"),
    *("embeddedFontLst", "kinsoku", "defaultTextStyle"),
)
_STRICT_URI = re.compile(rb'(?<=")http://purl\.oclc\.org/ooxml/(\w+)/')
_FIRST_SLIDE_ID = 256
# They are written empty, because those of the template may refer to its slides.
_SETTINGS_PARTS = {"presProps": "p:presentationPr", "viewProps": "p:viewPr"}


class Presentation:
    """It modifies `template`, from which it removes the slides."""

    def __init__(self, template: Package) -> None:
        select_slides(template, [])  # and the links to them, which a master may have
        self._template, self.archive = template, Archive()
        self._relationships = Relationships(self.get_part_name(template.main_part))
        self._slide_ids: list[str] = []
        self._notes_master: str | None = None
        design_parts = []
        for id_, (type_, part) in template.read_relationships(template.main_part).items():
            if type_ in _DESIGN_TYPES and part in template.entries:
                self._relationships.add_part(type_, self.get_part_name(part), id_)
                design_parts.append(part)
        self._copy_parts(design_parts)

    def get_part_name(self, part: str) -> str:
        """The name of the template's `part` in `archive`, where its case is preserved."""
        return self._template.entries[part].filename

    def _copy_parts(self, parts: list[str]) -> None:
        """Copies `parts`, and all that they refer to."""
        template, seen = self._template, {*parts, self._template.main_part}
        index = template.load_part(CONTENT_TYPES_PART)
        content_types = {
            (node.get("PartName") or node.get("Extension")).lower(): node.get("ContentType")
            for node in index.iter("{*}Default", "{*}Override")
        }
        for part in parts:
            name, suffix = self.get_part_name(part), posixpath.splitext(part)[1][1:]
            content_type = content_types.get(f"/{name.lower()}") or content_types.get(suffix)
            content = self._read_xml(part) if suffix == "xml" else template.read_part(part)
            self.archive.add_file(name, content, content_type or "application/octet-stream")
            if (listing := get_relationships_part(part)) in template.entries:
                self.archive.add_file(self.get_part_name(listing), self._read_xml(listing))
            targets = dict.fromkeys(r.target for r in template.read_relationships(part).values())
            parts += [t for t in targets if t not in seen and t in template.entries]
            seen.update(targets)

    def _read_xml(self, part: str) -> bytes:
        """In transitional OOXML, as the new parts are."""
        xml = serialize_xml(self._template.load_part(part))
        return _STRICT_URI.sub(rb"http://schemas.openxmlformats.org/\1/2006/", xml)

    def ensure_notes_master(self) -> str:
        """The name of the notes master, which is added if the template has none."""
        if self._notes_master is None:
            if part := self._template.find_related_part(self._template.main_part, "notesMaster"):
                self._notes_master = self.get_part_name(part)
            else:
                self._notes_master = add_notes_master(self.archive, read_canvas(self._template))
        return self._notes_master

    def add_slide(self, relationships: Relationships, content: bytes) -> None:
        self.archive.add_part(relationships, content, "slide")
        self._slide_ids.append(self._relationships.add_part("slide", relationships.part))

    def serialize(self, title: str, content_type: str) -> bytes:
        archive, relationships = self.archive, self._relationships
        for name, root in _SETTINGS_PARTS.items():
            part, settings_type = f"ppt/{name}.xml", get_content_type(f"presentationml.{name}")
            archive.add_file(part, format_part(root, ""), settings_type)
            relationships.add_part(name, part)
        archive.add_file(relationships.part, self._format_main_part(), content_type)
        archive.add_relationships(relationships)
        archive.root.add_part("officeDocument", relationships.part)
        _add_core_properties(archive, title)
        return archive.serialize()

    def _format_main_part(self) -> bytes:
        root = parse_xml(self._read_xml(self._template.main_part))
        root.attrib.pop("conformance", None)
        slides = "".join(
            f'<p:sldId id="{number}" r:id="{id_}"/>'
            for number, id_ in enumerate(self._slide_ids, _FIRST_SLIDE_ID)
        )
        lists = format_tag("p:sldIdLst", slides)
        if self._notes_master and find_node(root, "notesMasterIdLst/*") is None:
            id_ = self._relationships.add_part("notesMaster", self._notes_master)
            lists += f'<p:notesMasterIdLst><p:notesMasterId r:id="{id_}"/></p:notesMasterIdLst>'
        nodes = index_children(root) | index_children(parse_xml(format_part("p:lists", lists)))
        root[:] = [nodes[name] for name in _NODE_ORDER if name in nodes]
        return serialize_xml(root)


def _add_core_properties(archive: Archive, title: str) -> None:
    namespaces = {
        "xmlns:cp": f"{PACKAGE_URI}/metadata/core-properties",
        "xmlns:dc": "http://purl.org/dc/elements/1.1/",
    }
    xml = format_tag(
        "cp:coreProperties", format_tag("dc:title", escape_markup(title)), **namespaces
    )
    content_type = "application/vnd.openxmlformats-package.core-properties+xml"
    archive.add_file("docProps/core.xml", (XML_DECLARATION + xml).encode(), content_type)
    archive.root.add_part("metadata/core-properties", "docProps/core.xml")
