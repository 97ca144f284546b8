"""Label normalization, and generation of element ids from labels."""

import re
import sys
import unicodedata
from collections.abc import Sequence
from functools import lru_cache


@lru_cache(maxsize=4096)
def normalize_label(label: str) -> str:
    """A key for comparing labels that ignores case, spaces, hyphens and underscores."""
    return re.sub(r"[\s_-]+", "", unicodedata.normalize("NFKC", label).casefold())


def fill_missing_ids(ids: Sequence[str], labels: Sequence[str]) -> list[str]:
    """Replaces each empty id with an unused `label_N`."""
    result, used_ids = list(ids), set(ids)
    suffixes: dict[str, int] = {}
    for index, label in enumerate(labels):
        while not result[index]:
            suffix = suffixes[label] = suffixes.get(label, 0) + 1
            if (candidate := f"{label}_{suffix}") not in used_ids:
                result[index] = sys.intern(candidate)  # the layouts of a data set repeat their ids
                used_ids.add(candidate)
    return result
