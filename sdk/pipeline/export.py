"""The public function that writes files. It is here because a template may need a new layout."""

from collections.abc import Iterable, Sequence

from ..domain.layout import Layout
from ..domain.report import Report
from ..errors import SpecError
from ..io.categories import Categories
from ..io.sources import FileOrStream, Source, is_same_path
from ..io.spec_template import open_template
from ..io.targets import choose_format
from ..io.writing import WriteOptions, iter_layouts, write_output
from .templates import fit_to_template


def write_layouts(
    layouts: Layout | Iterable[Layout],
    path: FileOrStream,
    *,
    format: str | None = None,
    categories: Categories | None = None,
    source: FileOrStream | None = None,
    reports: Sequence[Report] | None = None,
    columns: int | None = None,
    task: str | None = None,
    template: FileOrStream | None = None,
    images: bool = False,
) -> None:
    """Layouts that were read from a file are written as an edit of it. If writing fails, existing
    files are unchanged.

    `source` names that file for layouts that have lost their origin, as in `to_dict`. `categories`
    fixes the COCO or YOLO class ids, `task` the YOLO row format, and `images` adds a rendered page
    for each layout. An SVG or PNG marks the violations in `reports`, one for each layout, and has
    `columns` layouts in each row. A deck uses the masters, fonts and colors of `template`.
    """
    content = None
    if template is not None:
        WriteOptions(template=b"").check_formats([choose_format(Source(path), format, [])])
        if is_same_path(Source(template).path, Source(path).path):
            raise SpecError.at("$.path", "is the template, whose slides would be lost")
        layouts, content = _apply_template(list(iter_layouts(layouts)), template)
    options = WriteOptions(categories, source, reports, columns, task, content, images)
    write_output(layouts, path, format, options)


def _apply_template(layouts: list[Layout], template: FileOrStream) -> tuple[list[Layout], bytes]:
    """The layouts as they are to be placed on `template`, and the content of that file."""
    with open_template(template) as content:
        from ..io.pptx.theme import parse_template  # it needs the extra, which is now checked

        canvas, theme = parse_template(content)
    return fit_to_template(layouts, canvas, theme), content
