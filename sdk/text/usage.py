"""Validation of the fonts that a spec or a layout uses."""

from collections.abc import Callable, Sequence

from ..domain.layout import Element
from ..domain.spec import ElementSpec
from ..domain.theme import Theme
from ..errors import Fault, SpecError
from .faces import load_theme_faces
from .shaping import get_shaper
from .styles import REGULAR_WEIGHT


def validate_fonts(
    elements: Sequence[ElementSpec | Element],
    theme: Theme,
    get_path: Callable[[int], str] = "$.elements[{}]".format,
) -> None:
    """Raises a `SpecError` with every font file that cannot be loaded, or every unknown family.

    `get_path` maps an index into `elements` to the JSON path of that element.
    """
    load_theme_faces(theme.font_files)
    if theme.fallback_font_family:  # it stands in for every unknown family
        get_shaper(theme.fallback_font_family, REGULAR_WEIGHT, theme)
        return
    families = {
        "$.theme.font_family": theme.font_family,
        "$.theme.heading_font_family": theme.heading_font_family,
    } | {f"{get_path(i)}.font.family": e.font.family for i, e in enumerate(elements) if e.font}
    faults = []
    for path, family in families.items():
        try:
            if family:
                get_shaper(family, REGULAR_WEIGHT, theme)
        except SpecError as error:
            faults.append(Fault(path, error.faults[0].message))
    if faults:
        raise SpecError(faults)
