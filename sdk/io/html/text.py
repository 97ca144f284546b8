"""The markup of text: inline formatting, paragraphs, nested lists and tables."""

import html
import re
from collections.abc import Sequence
from itertools import groupby

from ...domain.layout import Element
from ...domain.links import get_safe_link
from ...text.segmentation import is_right_to_left, split_paragraphs
from ...text.spans import TextParagraph, TextRun, group_paragraphs, split_table_runs
from ...text.tables import TableBlock
from .tags import Tag

_INLINE_TAGS = {"code": "code", "italic": "em", "bold": "strong", "strikethrough": "s"}
_SIGNIFICANT_SPACE = re.compile(r"\t|  |(^|[\v\f\u2028]) ")


def format_direction(is_rtl: bool, is_parent_rtl: bool) -> str | None:
    """The value of `dir`. None if it is inherited."""
    return None if is_rtl == is_parent_rtl else "rtl" if is_rtl else "ltr"


def format_runs(runs: Sequence[TextRun], link: str | None = None, line_break: str = "<br>") -> str:
    """`link` applies to the runs that have none."""
    parts: list[str] = []
    for target, group in groupby(runs, lambda run: get_safe_link(run.link) or link):
        content = "".join(_format_run(run, line_break) for run in group)
        parts += Tag("a", {"href": target}, [content]).iter_lines() if target else [content]
    return "".join(parts)


def _format_run(run: TextRun, line_break: str) -> str:
    lines = next(split_paragraphs(run.text))
    markup = line_break.join(html.escape(line, quote=False) for line in lines)
    for name, tag in _INLINE_TAGS.items():
        markup = f"<{tag}>{markup}</{tag}>" if getattr(run, name) else markup
    return markup


def format_paragraph(paragraph: TextParagraph, is_rtl: bool, link: str | None = None) -> str:
    """`is_rtl` is the direction of the enclosing block."""
    text, markup = paragraph.text, format_runs(paragraph.runs, link)
    is_verbatim = _SIGNIFICANT_SPACE.search(text.rstrip(" ")) is not None
    has_letters = any(map(str.isalpha, text))
    direction = format_direction(is_right_to_left(text), is_rtl) if has_letters else None
    if is_verbatim or direction:
        attributes = {"class": "verbatim" if is_verbatim else None, "dir": direction}
        return "".join(Tag("span", attributes, [markup]).iter_lines())
    return markup


def _keep_last_line(markup: str) -> str:
    """An empty line at the end of a block would have no height."""
    return f"{markup}<br>" if re.search(r"(^|<br>)(\s|</\w+>)*$", markup[-64:]) else markup


def format_lines(paragraphs: Sequence[TextParagraph], is_rtl: bool, link: str | None) -> str:
    """Paragraphs without space between them, as one block."""
    return _keep_last_line("<br>".join(format_paragraph(p, is_rtl, link) for p in paragraphs))


def build_lists(paragraphs: Sequence[TextParagraph], is_rtl: bool, link: str | None) -> list[Tag]:
    """One list for each run of bullets or of numbers at the top level."""

    def build_level(items: Sequence[TextParagraph], level: int) -> list[Tag]:
        entries: list[tuple[TextParagraph | None, list[TextParagraph]]] = []
        for item in items:
            if item.level == level or not entries:  # an item may be deeper than its predecessor
                entries.append((item if item.level == level else None, []))
            if item.level > level:
                entries[-1][1].append(item)
        lists = []
        for is_ordered, run in groupby(entries, lambda e: bool(e[0] and e[0].number is not None)):
            children, expected = [], 1
            for head, nested in run:
                number = head.number if head else None
                attributes = {
                    "class": None if head and head.marker else "unmarked",
                    "value": None if number in (None, expected) else str(number),
                }
                content = format_lines([head], is_rtl, link) if head else ""
                children.append(Tag("li", attributes, [content, *build_level(nested, level + 1)]))
                expected = (number or 0) + 1
            lists.append(Tag("ol" if is_ordered else "ul", {}, children))
        return lists

    return build_level(paragraphs, 0)


def build_table(element: Element, block: TableBlock) -> Tag:
    rows, link = [], get_safe_link(element.link)
    for index, row in enumerate(split_table_runs(element.table or (), element.spans)):
        cells, scope = [], None if index else "col"
        for runs, align in zip(row, block.alignments, strict=True):
            paragraphs = group_paragraphs(runs, "table")
            is_blank = not runs and any(row)  # the other cells give the row its height
            content = "" if is_blank else format_lines(paragraphs, block.is_rtl, link)
            attributes = {"class": align and f"align-{align}", "scope": scope}
            cells.append(Tag("td" if index else "th", attributes, [content]))
        rows.append(Tag("tr", {}, cells))
    return Tag("table", {}, [Tag("thead", {}, rows[:1]), Tag("tbody", {}, rows[1:])])
