"""Detects misspelt labels in constraints, which would otherwise select no element."""

import re
from collections.abc import Collection, Iterable, Sequence
from functools import lru_cache

from ..errors import Fault
from .builtin_labels import BUILT_IN_LABEL_KEYS
from .constraints import Constraint, TargetedConstraint
from .labels import normalize_label
from .messages import join_words, quote_name

_MAX_SUGGESTIONS = 3
# These bound the time that a spec with thousands of distinct or very long labels takes.
_MAX_COMPARISONS, _MAX_LABEL_LENGTH = 10_000, 48
_SERIES_INDEX = re.compile(r"\d+|(?<=[\s_-])\w$")  # as in "h2" or "zone_b"


def find_label_typos(
    constraints: Sequence[Constraint], labels: Iterable[str], known_keys: Collection[str] = ()
) -> list[Fault]:
    """A fault for each label in `constraints` that is not in `labels` but is close to one.

    Built-in labels, and those whose normalized form is in `known_keys`, are never typos.
    """
    unknown_labels = [
        (f"$.constraints[{constraint_index}].labels[{label_index}]", label)
        for constraint_index, constraint in enumerate(constraints)
        if isinstance(constraint, TargetedConstraint)
        for label_index, label in enumerate(constraint.labels or ())
        if (key := normalize_label(label)) not in BUILT_IN_LABEL_KEYS and key not in known_keys
    ]
    if not unknown_labels:
        return []
    present = {normalize_label(label): label for label in labels}
    absent = {label: None for _, label in unknown_labels if normalize_label(label) not in present}
    hints = {}
    for label in list(absent)[: _MAX_COMPARISONS // max(1, len(present))]:
        if matches := [match for match in present.values() if _is_misspelling(label, match)]:
            hints[label] = join_words([*map(quote_name, matches[:_MAX_SUGGESTIONS])], "or")
    return [
        Fault(path, f"no element has the label {quote_name(label)}; did you mean {hints[label]}?")
        for path, label in unknown_labels
        if label in hints
    ]


@lru_cache(maxsize=4096)
def _is_misspelling(label: str, candidate: str) -> bool:
    """Whether a few edits separate the labels, and do not look deliberate."""
    short, long = sorted((normalize_label(label), normalize_label(candidate)), key=len)
    length_difference = len(long) - len(short)
    if length_difference > 2 or len(short) < 3 or len(long) > _MAX_LABEL_LENGTH:
        return False
    has_prefix = length_difference > 1 and long.endswith(short)  # "no_helmet" and "helmet"
    patterns = {normalize_label(_SERIES_INDEX.sub("#", text)) for text in (label, candidate)}
    if has_prefix or len(patterns) == 1:
        return False
    if len(set(short) ^ set(long)) > 4:  # a quick lower bound: more than two edits
        return False
    edit_count = _count_edits(short, long)
    if len(long) == 3:  # "cap" is not a misspelling of "cup", but "cpu" may be
        return edit_count == 1 and sorted(short) == sorted(long)
    # Substitutions give another word more often than omissions do: "min_price" and "max_price".
    allows_two_edits = len(long) >= (12, 9, 6)[length_difference]
    return edit_count <= (2 if allows_two_edits else 1)


def _count_edits(source: str, target: str) -> int:
    """The optimal string alignment distance: insertions, deletions, substitutions and swaps."""
    rows = [list(range(len(target) + 1))]
    for i, character in enumerate(source, 1):
        row, previous = [i], rows[-1]
        for j, expected in enumerate(target, 1):
            cost = min(previous[j] + 1, row[-1] + 1, previous[j - 1] + (character != expected))
            if i > 1 < j and (source[i - 2], character) == (expected, target[j - 2]):
                cost = min(cost, rows[-2][j - 2] + 1)
            row.append(cost)
        rows.append(row)
    return rows[-1][-1]
