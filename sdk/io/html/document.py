"""A page of layouts with content: its head, its style sheet and its sections."""

import textwrap
from collections.abc import Iterator, Mapping, Sequence

from ...domain.layout import Layout
from ...rendering.appearance import has_content
from ...rendering.palette import mix_colors
from ...rendering.style import escape_markup
from . import boxes
from .base_rules import iter_base_rules
from .builder import SectionBuilder
from .elements import MarkupBuilder
from .images import encode_images
from .sections import split_sections
from .stylesheet import INDENT, format_rule
from .tags import Tag
from .tree import Node
from .viewport import is_fluid

_BACKDROP_STRENGTH = 0.1  # of the text color, in the color around slides and posters
_ROUNDED_HEIGHT = {"height": "calc-size(auto, round(up, size, 1px))"}


def format_document(layouts: Sequence[Layout]) -> str:
    """At least one of `layouts` has content."""
    sections = list(split_sections(layouts))
    builder = SectionBuilder(next(filter(has_content, layouts)), is_single=len(sections) == 1)
    roots = {}
    for indices in sections:
        if has_content(layouts[indices[0]]):
            paths = ["$" if len(layouts) == 1 else f"$.layouts[{index}]" for index in indices]
            roots[indices[-1]] = builder.build_section([layouts[i] for i in indices], paths)
    classes, sources = builder.style_sheet.assign_classes(), encode_images(builder.images)
    markup_builder, tags = MarkupBuilder(classes, builder.contents, sources), []
    for *_, index in sections:
        if index in roots:
            tags.append(markup_builder.build_tag(roots[index]))
        else:
            tags.append(Tag("div", {"class": "boxes"}, [boxes.format_section(layouts[index])]))
        tags += _build_notes(layouts[index])
    body = Tag(
        "body", {}, tags if builder.is_single else [Tag("main", {"class": "sections"}, tags)]
    )
    markup = "\n".join(body.iter_lines(1))
    rules = [
        *_iter_rules(builder, classes, markup, builder.is_single and is_fluid(layouts[0])),
        *([boxes.SECTION_STYLE] if len(roots) < len(sections) else []),
        *dict.fromkeys(source.rule for source in sources.values() if source.rule),
    ]
    style = textwrap.indent("\n\n".join(rules), 3 * INDENT)
    head = [
        Tag("meta", {"charset": "utf-8"}),
        Tag("meta", {"name": "viewport", "content": "width=device-width, initial-scale=1"}),
        Tag("title", {}, [escape_markup(_choose_title(layouts))]),
        Tag("style", {}, [f"\n{style}\n{2 * INDENT}"]),
    ]
    lines = ["<!doctype html>", "<html>", *Tag("head", {}, head).iter_lines(1), markup, "</html>"]
    return "\n".join(lines) + "\n"


def _choose_title(layouts: Sequence[Layout]) -> str:
    """The name that all `layouts` share, or else the text of the first title."""
    names = {layout.name for layout in layouts}
    titles = (e.text for layout in layouts for e in layout if e.get_role() == "title")
    title = (names.pop() if len(names) == 1 else None) or next(filter(None, titles), "Layouts")
    return " ".join(title.split())


def _build_notes(layout: Layout) -> list[Tag]:
    """Collapsed, not hidden: whoever publishes the page can see that it has them."""
    lines = filter(str.strip, (layout.notes or "").splitlines())
    paragraphs = [Tag("p", {}, [escape_markup(line)]) for line in lines]
    details = Tag("details", {"class": "notes"}, [Tag("summary", {}, ["Notes"]), *paragraphs])
    return [details] if paragraphs else []


def _iter_rules(
    builder: SectionBuilder, classes: Mapping[Node, list[str]], markup: str, is_web_page: bool
) -> Iterator[str]:
    """The data URIs come last, so that the rules that people edit are together."""
    variables, palette = builder.variables, builder.variables.palette
    backdrop = mix_colors(
        palette.background, palette.text, 0 if is_web_page else _BACKDROP_STRENGTH
    )
    body = {
        "background": variables.add_color(backdrop, "backdrop", "background"),
        "color": "var(--text)",
        "font-family": builder.typography.body_font,
        "overflow-wrap": "break-word",
        "text-rendering": "geometricPrecision",
        "text-size-adjust": "100%",
    }
    yield format_rule(":root", variables.theme)
    yield from iter_base_rules(markup)
    yield format_rule("body", body)
    if names := dict.fromkeys(f".{classes[node][0]}" for node in builder.reflowing_nodes):
        comment = "/* Whole pixels, so that fractions do not accumulate down the page. */"
        yield f"{comment}\n{format_rule(', '.join(names), _ROUNDED_HEIGHT)}"
    yield from builder.style_sheet.iter_rules()
    yield from (format_rule("@font-face", rule) for rule in builder.typography.fonts.iter_rules())
    if variables.images:
        yield format_rule(":root", variables.images)
