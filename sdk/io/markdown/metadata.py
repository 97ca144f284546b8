"""The metadata at the start of an outline: YAML front matter, or pandoc's title block."""

import re
from collections import defaultdict
from collections.abc import Sequence
from itertools import takewhile
from typing import NamedTuple

from ...domain.limits import MAX_YAML_BYTES
from .syntax import DEPTH_MESSAGE, MAX_DEPTH
from .tree import build_line_error

_TITLE_BLOCK_KEYS = "title", "author", "date"
_YAML_KEY = re.compile(r"[\w-]+:(?:\s|$)")
_NUMBER_SIGN_SUFFIX = re.compile(r" +#\S.*")


class Metadata(NamedTuple):
    values: dict[str, list[str]]  # the strings below each top-level key, which is in lower case
    line_count: int


def parse_metadata(lines: Sequence[str]) -> Metadata:
    start = sum(1 for _ in takewhile(lambda line: not line.strip(), lines))
    if start < len(lines) and lines[start].startswith("% "):
        return _parse_title_block(lines, start)
    has_fence = start + 1 < len(lines) and lines[start].rstrip() == "---"
    if has_fence and _YAML_KEY.match(lines[start + 1]):
        for end in range(start + 1, len(lines)):
            if lines[end].rstrip() in ("---", "..."):
                return Metadata(_parse_yaml("\n".join(lines[start + 1 : end]), start + 2), end + 1)
    return Metadata({}, 0)


def _parse_title_block(lines: Sequence[str], start: int) -> Metadata:
    fields: list[list[str]] = []
    for line in lines[start:]:
        if line.startswith("%") and len(fields) < len(_TITLE_BLOCK_KEYS):
            fields.append([line[1:].strip()])
        elif line.startswith(" ") and line.strip():
            fields[-1].append(line.strip())
        else:
            break
    values = dict(zip(_TITLE_BLOCK_KEYS, fields, strict=False))
    return Metadata(values | {"title": [" ".join(fields[0])]}, start + sum(map(len, fields)))


def _parse_yaml(text: str, first_line: int) -> dict[str, list[str]]:
    """Reads events, so that each scalar keeps its spelling, and aliases are not expanded."""
    import yaml

    if len(text) > MAX_YAML_BYTES:
        message = f"the front matter exceeds the limit of {MAX_YAML_BYTES:,} characters"
        raise build_line_error(first_line, message)
    values, key = defaultdict[str, list[str]](list), ""
    parents: list[list[int]] = []  # for each open collection: whether it is a mapping, its size
    try:
        for event in yaml.parse(text, yaml.BaseLoader):
            if isinstance(event, yaml.CollectionEndEvent):
                parents.pop()
            elif isinstance(event, yaml.NodeEvent) and parents:
                is_key = parents[-1][0] and parents[-1][1] % 2 == 0
                parents[-1][1] += 1
                if isinstance(event, yaml.ScalarEvent) and not is_key:
                    # In "title: Issue #20", the number is not meant as a comment.
                    suffix = event.end_mark and _NUMBER_SIGN_SUFFIX.match(
                        text, event.end_mark.index
                    )
                    values[key].append(event.value.strip() + (suffix[0] if suffix else ""))
                elif isinstance(event, yaml.ScalarEvent) and len(parents) == 1:
                    key = event.value.lower()
            if isinstance(event, yaml.CollectionStartEvent):
                parents.append([isinstance(event, yaml.MappingStartEvent), 0])
            if len(parents) > MAX_DEPTH:
                raise build_line_error(first_line, DEPTH_MESSAGE)
    except yaml.YAMLError as error:
        mark, problem = getattr(error, "problem_mark", None), getattr(error, "problem", error)
        message = f"the front matter is not valid YAML: {problem}; quote a value that has a colon"
        raise build_line_error(first_line + (mark.line if mark else 0), message) from None
    return values
