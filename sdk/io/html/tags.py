"""HTML tags, and their indented source."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from ...rendering.style import escape_markup
from .stylesheet import INDENT

_VOID_TAGS = ("img", "input", "meta")


class Tag(NamedTuple):
    """A string among the `children` is inline markup, on one line. Attribute values are text."""

    name: str
    attributes: Mapping[str, str | None] = {}
    children: "Sequence[Tag | str]" = ()

    def format_start(self) -> str:
        pairs = ((name, value) for name, value in self.attributes.items() if value is not None)
        text = "".join(f' {name}="{_escape_attribute(value)}"' for name, value in pairs)
        return f"<{self.name}{text}>"

    def iter_lines(self, depth: int = 0) -> Iterator[str]:
        indent, children = INDENT * depth, list(filter(None, self.children))
        end = "" if self.name in _VOID_TAGS else f"</{self.name}>"
        if all(isinstance(child, str) for child in children):
            yield f"{indent}{self.format_start()}{''.join(map(str, children))}{end}"
            return
        yield indent + self.format_start()
        for child in children:
            if isinstance(child, str):
                yield indent + INDENT + child
            else:
                yield from child.iter_lines(depth + 1)
        yield indent + end


def _escape_attribute(value: str) -> str:
    return escape_markup(value).replace("&#x27;", "'").replace("\r", "&#13;")
