"""Formatting functions for user-facing messages."""

import json
import reprlib
from collections.abc import Iterable, Sequence
from difflib import get_close_matches

_MAX_NAMES = 6


def format_number(value: float) -> str:
    return f"{value + 0.0:.10g}" if abs(value) < 0.01 else f"{round(value, 4):.14g}"


def quote_name(name: str) -> str:
    return json.dumps(name, ensure_ascii=False)


def format_repr(value: object) -> str:
    """An abbreviated `repr` of `value`."""
    if isinstance(value, int) and value.bit_length() > 128:
        return "an integer of more than 128 bits"
    return reprlib.repr(value)


def join_words(words: Sequence[str], conjunction: str = "and") -> str:
    return f"{', '.join(words[:-1])} {conjunction} {words[-1]}" if words[1:] else "".join(words)


def format_names(names: Sequence[str]) -> str:
    remainder = [f"{len(names) - _MAX_NAMES} more"] if len(names) > _MAX_NAMES else []
    return join_words([*map(quote_name, names[:_MAX_NAMES]), *remainder])


def format_suggestions(value: object, choices: Iterable[str], cutoff: float = 0.6) -> str:
    """A "did you mean" suffix with the `choices` closest to `value`, or an empty string."""
    matches = get_close_matches(value[:80], choices, 3, cutoff) if isinstance(value, str) else []
    return f"; did you mean {join_words([*map(quote_name, matches)], 'or')}?" if matches else ""
