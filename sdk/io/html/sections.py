"""Which layouts share a section of the page, as the breakpoints of one copy of their content."""

from collections.abc import Iterator, Sequence

from ...domain.layout import Element, Layout
from ...rendering.appearance import has_content
from .viewport import compute_width, is_fluid


def split_sections(layouts: Sequence[Layout]) -> Iterator[list[int]]:
    """The indices of each section's layouts, from the narrowest to the widest.

    Consecutive layouts of the same content share a section, unless two of them have the same
    width: no media query could choose between those.
    """
    for run in _split_at_content_changes(layouts):
        indices_by_width = {compute_width(layouts[index]): index for index in run}
        if len(indices_by_width) == len(run):
            yield [indices_by_width[width] for width in sorted(indices_by_width)]
        else:
            yield from ([index] for index in run)


def _split_at_content_changes(layouts: Sequence[Layout]) -> list[list[int]]:
    runs: list[list[int]] = []
    known: dict[str, object] = {}  # the content of the last run, by id
    for index, layout in enumerate(layouts):
        contents = {e.id: _get_content(e) for e in layout if not layout.is_invisible(e)}
        previous = layouts[index - 1]
        if not (
            runs
            and has_content(layout)
            and has_content(previous)
            and is_fluid(layout) == is_fluid(previous)
            and all(known.get(id_, content) == content for id_, content in contents.items())
            and _accounts_for(layout, previous)
            and _accounts_for(previous, layout)
        ):
            runs.append([])
            known = {}
        runs[-1].append(index)
        known |= contents
    return runs


def _accounts_for(layout: Layout, other: Layout) -> bool:
    """Whether `layout` has or omits each visible element of `other`."""
    omitted = set(layout.omitted)
    return all(e.id in layout or e.id in omitted or other.is_invisible(e) for e in other)


def _get_content(element: Element) -> object:
    """Everything that is written to the markup, as opposed to the style sheet."""
    image = element.image and (element.image.source, element.image.alt)
    text = element.text, element.table, element.spans, element.numbers
    return element.get_role(), element.link, image, text
