"""A spec as a sequence of fragments, any range of which forms the spec of one page.

A fragment is a whole element, or an item, row, line or sentence of one. The penalty of a page break
is comparable to the fraction of a page that is worth leaving empty to avoid it.
"""

import math
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

import attrs

from ..domain.content import PARAGRAPH_SEPARATOR, Span
from ..domain.hierarchy import get_child_indices, get_parent_indices
from ..domain.roles import BAND_ROLES, Role
from ..domain.spec import ElementSpec, LayoutSpec
from ..solver.omission import remove_elements
from ..text.segmentation import split_words
from ..text.spans import slice_spans
from .pages import find_title_index

FORBIDDEN = math.inf
_BLOCK, _ITEM, _CODE_LINE, _NESTED_ITEM, _SENTENCE, _WORD = 0.1, 0.6, 0.95, 1.05, 1.1, 2.0
_WIDOW, _LEAD_IN, _INSIDE_GROUP, _INSIDE_CARD = 0.4, 1.3, 0.7, 1.5

_SPLITTABLE_ROLES = frozenset({"text", "bullets", "quote", "code"})
_FIGURE_ROLES = frozenset({"image", "chart", "table", "code", "quote"})
_REPEATED_ROLES = BAND_ROLES | {"background"}
_MAX_REPEATED_LOGOS = 2
_MAX_PERIOD = 4
_MAX_WHOLE_LINES = 4  # a longer paragraph may break between sentences, and a sentence between words
_FIGURE_WEIGHT, _PARAGRAPH_GAP = 8.0, 0.3  # in lines


class Fragment(NamedTuple):
    element_index: int
    penalty: float  # of a page break before it
    weight: float  # its estimated height, in lines
    start: int = 0  # a range of characters, or of table rows
    end: int = 0
    paragraph_index: int = 0


class FragmentedSpec:
    """The title, bars, backgrounds and logos are not fragments: every page has them."""

    def __init__(self, spec: LayoutSpec, roles: Sequence[Role], line_length: float) -> None:
        """`line_length` is the estimated number of characters in a line of body text."""
        self._spec, self._roles, self._line_length = spec, roles, line_length
        self._parents = get_parent_indices(spec.elements)
        self._children = get_child_indices(spec.elements)
        self._repeated = self._find_repeated_indices()
        self.fragments = list(self._iter_fragments(None, 0))
        self._spans = self._assign_spans()

    def build_page(self, start: int, end: int) -> tuple[LayoutSpec, list[Role]]:
        """The spec of `fragments[start:end]`, and the roles of its elements."""
        spec, elements = self._spec, dict[int, ElementSpec]()
        for index in self._repeated:
            self._add_element(elements, index, spec.elements[index])
        for index, group in groupby(range(start, end), lambda i: self.fragments[i].element_index):
            self._add_element(elements, index, self._slice_element(list(group)))
        indices, constraints = sorted(elements), spec.constraints
        if constraints:
            absent_ids = {e.id for index, e in enumerate(spec.elements) if index not in elements}
            constraints = remove_elements(constraints, absent_ids)
        page = attrs.evolve(spec, elements=[elements[i] for i in indices], constraints=constraints)
        return page, [self._roles[index] for index in indices]

    def _add_element(self, page: dict[int, ElementSpec], index: int, element: ElementSpec) -> None:
        """Adds its descendants too, and its ancestors with their backgrounds."""
        page[index] = element
        for descendant in (descendants := [*self._children[index]]):
            page[descendant] = self._spec.elements[descendant]
            descendants += self._children[descendant]
        while (parent := self._parents[index]) is not None and parent not in page:
            page[index := parent] = self._spec.elements[parent]
            for child in self._children[parent]:
                if self._roles[child] == "background":
                    self._add_element(page, child, self._spec.elements[child])

    def _find_repeated_indices(self) -> set[int]:
        roles, top_level = self._roles, self._children[None]
        indices = {index for index in top_level if roles[index] in _REPEATED_ROLES}
        logos = {index for index in top_level if roles[index] == "logo"}
        title_index = find_title_index(self._spec, roles)
        if title_index is None and roles.count("title") == 1:
            title_index = roles.index("title")
        indices |= logos if len(logos) <= _MAX_REPEATED_LOGOS else set()
        return indices if title_index is None else {*indices, title_index}

    def _iter_fragments(self, parent: int | None, base_penalty: float) -> Iterator[Fragment]:
        """The penalty of the first one is left to the caller."""
        elements, roles = self._spec.elements, self._roles
        indices = [
            index
            for index in self._children[parent]
            if index not in self._repeated and roles[index] != "background"
        ]
        period = _find_period([roles[index] for index in indices])
        for position, index in enumerate(indices):
            element, role = elements[index], roles[index]
            if self._children[index] and role in ("card", "group") and element.text is None:
                depth_penalty = _INSIDE_CARD if role == "card" else _INSIDE_GROUP
                fragments = list(self._iter_fragments(index, base_penalty + depth_penalty))
            else:
                fragments = [
                    part._replace(penalty=part.penalty + base_penalty)
                    for part in self._split_leaf(index)
                ]
            fragments = fragments or [Fragment(index, 0, 1)]
            penalty = base_penalty + _INSIDE_CARD * bool(position % period)
            if position:
                penalty += self._get_sibling_penalty(indices[position - 1], index)
            yield fragments[0]._replace(penalty=penalty)
            yield from fragments[1:]

    def _get_sibling_penalty(self, before: int, after: int) -> float:
        first, second = self._roles[before], self._roles[after]
        if first == "icon" != second or (first in _FIGURE_ROLES and second == "caption"):
            return FORBIDDEN
        if second in ("title", "heading"):
            return _LEAD_IN * (first in ("title", "heading"))
        if first in ("title", "heading"):
            return FORBIDDEN
        is_lead_in = (self._spec.elements[before].text or "").endswith((":", "\N{FULLWIDTH COLON}"))
        return _LEAD_IN if is_lead_in else _BLOCK

    def _split_leaf(self, index: int) -> list[Fragment]:
        element, role = self._spec.elements[index], self._roles[index]
        if element.table and len(element.table) > 1:
            fragments = [
                Fragment(index, _ITEM, self._estimate_weight(sum(map(len, row))), i, i + 1)
                for i, row in enumerate(element.table[1:], 1)
            ]
        elif element.text and role in _SPLITTABLE_ROLES and not self._children[index]:
            fragments = list(self._split_text(index, element.text, role))
        else:
            weight = self._estimate_weight(len(element.text or ""))
            return [Fragment(index, 0, _FIGURE_WEIGHT if role in _FIGURE_ROLES else weight)]
        for position in {1, len(fragments) - 1} if len(fragments) > 2 else ():
            fragments[position] = fragments[position]._replace(
                penalty=fragments[position].penalty + _WIDOW
            )
        return fragments

    def _split_text(self, index: int, text: str, role: Role) -> Iterator[Fragment]:
        bounds = [offset for match in PARAGRAPH_SEPARATOR.finditer(text) for offset in match.span()]
        bounds = [0, *bounds, len(text)]
        ranges = list(zip(bounds[::2], bounds[1::2], strict=True))
        paragraphs = [text[start:end] for start, end in ranges]
        for number, ((start, _), paragraph) in enumerate(zip(ranges, paragraphs, strict=True)):
            penalty = _get_paragraph_penalty(paragraphs[number - 1], paragraph, role)
            for part, part_penalty in self._split_paragraph(paragraph, penalty, role):
                weight, end = self._estimate_weight(len(part)), start + len(part)
                if part != paragraph:
                    weight = len(part) / self._line_length
                yield Fragment(index, part_penalty, weight, start, end, number)
                start = end

    def _split_paragraph(self, text: str, penalty: float, role: Role) -> list[tuple[str, float]]:
        """The consecutive parts of `text`, each with the penalty of a break before it."""
        from icu4py.breakers import SentenceBreaker

        max_length = _MAX_WHOLE_LINES * self._line_length
        if len(text) <= max_length:
            return [(text, penalty)]
        parts: list[tuple[str, float]] = []
        text = text.encode(errors="replace").decode()  # ICU rejects lone surrogates
        for sentence in [text] if role == "code" else SentenceBreaker(text, "en"):
            first, *others = split_words(sentence) if len(sentence) > max_length else [sentence]
            sentence_penalty = _SENTENCE + _LEAD_IN * (role == "bullets")
            parts += [(first, sentence_penalty if parts else penalty)]
            parts += [(word, _SENTENCE + _WORD) for word in others]
        return parts

    def _estimate_weight(self, character_count: int) -> float:
        return max(1, math.ceil(character_count / self._line_length)) + _PARAGRAPH_GAP

    def _assign_spans(self) -> dict[int, list[Span]]:
        """By fragment index, so that the time to build a page does not grow with the spec."""
        spans: dict[int, list[Span]] = {}
        starts = [(fragment.element_index, fragment.start) for fragment in self.fragments]
        for index, element in enumerate(self._spec.elements):
            for span in element.spans or ():
                start, end = (
                    (span.cell[0], span.cell[0] + 1) if span.cell else (span.start, span.end)
                )
                first = max(bisect_right(starts, (index, start)) - 1, bisect_left(starts, (index,)))
                for position in range(first, bisect_left(starts, (index, end))):
                    spans.setdefault(position, []).append(span)
        return spans

    def _slice_element(self, positions: Sequence[int]) -> ElementSpec:
        """The part of one element that the consecutive fragments at `positions` cover."""
        first, last = self.fragments[positions[0]], self.fragments[positions[-1]]
        element, start, end = self._spec.elements[first.element_index], first.start, last.end
        if last.end == 0 or (start, end) == (0, len(element.text or "")):
            return element
        spans = list(dict.fromkeys(s for i in positions for s in self._spans.get(i, ())))
        if element.table:
            spans = [span for span in element.spans or () if span.cell and not span.cell[0]] + [
                attrs.evolve(span, cell=(span.cell[0] - start + 1, span.cell[1]))
                for span in spans
                if span.cell and span.cell[0]
            ]
            rows = [element.table[0], *element.table[start:end]]
            return attrs.evolve(element, table=rows, spans=spans or None)
        assert element.text is not None
        numbers = [*(element.numbers or ())[first.paragraph_index : last.paragraph_index + 1]]
        if numbers and start and not PARAGRAPH_SEPARATOR.match(element.text, start - 1):
            numbers[0] = None  # the item continues, and the previous page has its number
        return attrs.evolve(
            element,
            text=element.text[start:end],
            spans=slice_spans(spans, start, end) or None,
            numbers=numbers or None,
        )


def _get_paragraph_penalty(previous: str, paragraph: str, role: Role) -> float:
    if not paragraph.strip():
        return _WORD
    if role == "code":
        is_block_start = not (previous.strip() or paragraph[0].isspace())
        return _ITEM if is_block_start else _CODE_LINE - 0.15 * (not previous.strip())
    previous_level, level = (len(text) - len(text.lstrip("\t")) for text in (previous, paragraph))
    if role != "bullets" or not level:
        return _ITEM
    return FORBIDDEN if level > previous_level else _NESTED_ITEM


def _find_period(roles: Sequence[Role]) -> int:
    """The length of the pattern that a flat list such as image, heading, image, heading repeats."""
    periods = range(1, min(_MAX_PERIOD, len(roles) // 2) + 1)
    return next((p for p in periods if roles[p:] == roles[:-p] and not len(roles) % p), 1)
