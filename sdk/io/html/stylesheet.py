"""The style sheet. Nodes with equal declarations share a class.

The ranges of a section's breakpoints are disjoint, so that no rule has to undo another.
"""

import math
import re
import textwrap
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from .breakpoints import Breakpoint, Properties
from .tree import Node
from .viewport import format_number

INDENT = "  "
_DESCRIPTIVE_ID = re.compile("[a-z]+([_-][a-z]+)*", re.ASCII)  # generated ids end in a number


class _Query(NamedTuple):
    """Viewport widths from `start` to below `end`. An override follows the other rules."""

    is_override: bool = False
    start: float = 0
    end: float = math.inf

    def format_condition(self) -> str:
        start, end = (f"{format_number(width)}px" for width in (self.start, self.end))
        if self.end == math.inf:
            return f"(width >= {start})"
        return f"({start} <= width < {end})" if self.start else f"(width < {end})"


class _Declaration(NamedTuple):
    query: _Query
    selector: str
    name: str
    value: str


type _Declarations = tuple[_Declaration, ...]


def format_rule(selector: str, properties: Properties) -> str:
    lines = "".join(f"{INDENT}{name}: {value};\n" for name, value in properties.items())
    return f"{selector} {{\n{lines}}}"


class StyleSheet:
    """Nodes of one name and paint get one class, and a modifier class where their boxes differ."""

    def __init__(self) -> None:
        self._members = defaultdict[tuple[str, _Declarations], dict[Node, _Declarations]](dict)
        self._rules = defaultdict[_Query, defaultdict[str, Properties]](lambda: defaultdict(dict))

    def add_node(self, node: Node, breakpoints: Sequence[Breakpoint]) -> None:
        paint, box = list[_Declaration](), list[_Declaration]()
        for breakpoint_ in breakpoints:
            style, (_, _, start, end) = breakpoint_.styles[node], breakpoint_.viewport
            query = _Query(False, start, end)
            pairs = (pair for pair in style.paint.items() if pair[0] not in style.box)
            paint += (_Declaration(query, "&", *pair) for pair in pairs)
            for (selector, limit), properties in [(("&", None), style.box), *style.rules.items()]:
                if limit is None or limit > start:
                    scope = query if limit is None else _Query(True, start, limit)
                    box += (_Declaration(scope, selector, *pair) for pair in properties.items())
        self._members[node.name or "stack", tuple(paint)][node] = tuple(box)

    def assign_classes(self) -> dict[Node, list[str]]:
        classes: dict[Node, list[str]] = {}
        name_counts = Counter[str]()
        for (stem, paint), members in self._members.items():
            name_counts[stem] += 1
            name = f"{stem}-{name_counts[stem]}" if name_counts[stem] > 1 else stem
            nodes_by_box = defaultdict[_Declarations, list[Node]](list)
            for node, box in members.items():
                nodes_by_box[box].append(node)
            common = set.intersection(*map(set, nodes_by_box))
            self._add_rules(name, [*(d for d in next(iter(nodes_by_box)) if d in common), *paint])
            suffixes: set[str] = set()
            for box, nodes in nodes_by_box.items():
                names = [name]
                if len(box) > len(common):
                    suffixes.add(suffix := _choose_suffix(nodes, suffixes))
                    names.append(f"{name}--{suffix}")
                    self._add_rules(names[1], [d for d in box if d not in common])
                classes |= dict.fromkeys(nodes, names)
        return classes

    def iter_rules(self) -> Iterator[str]:
        """From the narrowest viewports to the widest."""
        for query in sorted(self._rules, key=lambda query: (*query[:2], -query.end)):
            text = "\n\n".join(format_rule(*rule) for rule in self._rules[query].items())
            if query == _Query():
                yield text
            else:
                yield f"@media {query.format_condition()} {{\n{textwrap.indent(text, INDENT)}\n}}"

    def _add_rules(self, class_name: str, declarations: Iterable[_Declaration]) -> None:
        """A declaration that adjacent breakpoints share is written once, for their joint range."""
        queries = defaultdict[tuple[str, str, str], list[_Query]](list)
        for query, selector, name, value in sorted(declarations, key=lambda d: d.selector != "&"):
            ranges = queries[selector, name, value]
            if ranges and ranges[-1][::2] == (query.is_override, query.start):
                query = query._replace(start=ranges.pop().start)
            ranges.append(query)
        for (selector, name, value), ranges in queries.items():
            for query in ranges:
                self._rules[query][selector.replace("&", f".{class_name}")][name] = value


def _choose_suffix(nodes: Sequence[Node], used_suffixes: set[str]) -> str:
    """The id of a modifier's only element, if the user chose it. Otherwise, a number."""
    id_ = nodes[0].element.id if len(nodes) == 1 and nodes[0].element else ""
    is_usable = _DESCRIPTIVE_ID.fullmatch(id_) and id_ not in used_suffixes
    return id_ if is_usable else str(len(used_suffixes) + 1)
