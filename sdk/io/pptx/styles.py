"""What the shapes of a slide, slide layout or master inherit from outside their own part."""

from collections.abc import Hashable
from functools import cached_property
from typing import Any

import attrs

from .colors import ColorScheme
from .nodes import Node, find_node, get_attribute, index_children
from .package import Package


@attrs.frozen(eq=False)
class StyleContext:
    """`parts` is a slide, its slide layout and its master, or a suffix of that sequence."""

    package: Package
    parts: tuple[str, ...]
    theme_part: str | None
    # Values that depend only on the master and the color map, so that slides can share them.
    cache: dict[Hashable, Any] = attrs.field(factory=dict)

    @cached_property
    def roots(self) -> list[Node]:
        return [self.package.load_part(part) for part in self.parts]

    @cached_property
    def theme(self) -> Node | None:
        return None if self.theme_part is None else self.package.load_part(self.theme_part)

    @cached_property
    def color_map(self) -> tuple[tuple[str, str], ...]:
        nodes = (find_node(root, "clrMapOvr/overrideClrMapping", "clrMap") for root in self.roots)
        return next((tuple(node.items()) for node in nodes if node is not None), ())

    @cached_property
    def colors(self) -> ColorScheme:
        if ColorScheme not in self.cache:
            self.cache[ColorScheme] = ColorScheme(self.theme, dict(self.color_map))
        colors: ColorScheme = self.cache[ColorScheme]
        return colors

    def resolve_font(self, typeface: str) -> str:
        """The family of `typeface`, which may refer to a font of the theme, as "+mn-lt" does."""
        if not typeface.startswith("+") or self.theme is None:
            return typeface.strip()
        if (key := ("font", typeface)) not in self.cache:
            font = "majorFont" if typeface.startswith("+mj") else "minorFont"
            path = f"themeElements/fontScheme/{font}/latin"
            self.cache[key] = get_attribute(self.theme, path, "typeface").strip()
        return str(self.cache[key])

    def find_theme_style(self, list_name: str, number: int) -> Node | None:
        """An entry, counted from 1, of a list in the theme's `fmtScheme` such as `lnStyleLst`."""
        if (key := "fmtScheme") not in self.cache:
            scheme = None if self.theme is None else find_node(self.theme, f"themeElements/{key}")
            lists = index_children(scheme)
            self.cache[key] = {name: [*node.iterchildren("{*}*")] for name, node in lists.items()}
        entries = self.cache[key].get(list_name)
        return entries[min(number, len(entries)) - 1] if entries and number > 0 else None

    def find_target(self, node: Node, relationship_id: str) -> str | None:
        """The part that `node`, which is in any loaded part or a copy of a shape, refers to."""
        source = self.package.find_part_name(node) or self.parts[0]
        relationship = self.package.read_relationships(source).get(relationship_id)
        is_present = relationship and relationship.target in self.package.entries
        return relationship.target if relationship and is_present else None


def load_style_context(package: Package, part: str) -> StyleContext:
    """`part` is a slide, a slide layout or a master."""
    parts = [part]
    for relationship_type in ("slideLayout", "slideMaster"):
        if package.load_part(parts[-1]).tag.endswith("}sldMaster"):
            break
        parts += filter(None, [package.find_related_part(parts[-1], relationship_type)])
    return StyleContext(package, tuple(parts), package.find_related_part(parts[-1], "theme"))
