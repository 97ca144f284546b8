"""Rewriting a JSON text so that only the values that changed differ."""

import json
import re
from typing import Any

from .sources import decode_text

_SEPARATOR = re.compile(r"[\s,:]*")
_FIRST_INDENT = re.compile(r"\s*[\[{](\r?\n)([ \t]*)")
_INDENT = re.compile(r"[ \t]*")
_OUTER_DEPTH, _SMALL_FILE_BYTES = 2, 20_000
_decode_at = json.JSONDecoder().raw_decode
Edit = tuple[int, int, str]  # start, end, replacement


class SourceText:
    """A file's bytes, kept only for their formatting.

    Pickling drops them, or each layout sent to a worker process would include the whole file.
    """

    def __init__(self, content: bytes = b"", layout_count: int = 0) -> None:
        self._content, self._layout_count = content, layout_count

    def get_template(self, layout_count: int) -> bytes:
        """Returns no bytes for a small subset of a large file, so that splitting is linear."""
        is_small_part = 4 * layout_count < self._layout_count
        return b"" if is_small_part and len(self._content) > _SMALL_FILE_BYTES else self._content

    def __reduce__(self) -> tuple[type, tuple[()]]:
        return SourceText, ()


def edit_json(content: bytes, document: object) -> bytes:
    """`document` as JSON, in the encoding, spacing and number formatting of `content`."""
    text = decode_text(content)
    edits, _ = _Editor(text).compare_value(len(text) - len(text.lstrip()), document)
    if not edits:
        return content
    parts, offset = list[str](), 0
    for start, end, replacement in edits:
        parts += text[offset:start], replacement
        offset = end
    edited = "".join([*parts, text[offset:]])
    # A lone surrogate cannot be encoded, and its backslash escape is valid JSON.
    return edited.encode(json.detect_encoding(content), "backslashreplace")


class _Editor:
    def __init__(self, text: str) -> None:
        self.text = text
        first_indent = _FIRST_INDENT.match(text)
        self.newline: str = first_indent[1] if first_indent else "\n"
        self.indent: str | None = first_indent[2] if first_indent else None
        is_compact = '": ' not in text[:1000]
        item_separator = "," if is_compact or first_indent else ", "
        self.separators = item_separator, ":" if is_compact else ": "

    def compare_value(self, start: int, new: Any, depth: int = 0) -> tuple[list[Edit], int]:
        """The edits that turn the value at `start` into `new`, and where that value ends."""
        # The outer containers are compared child by child, so that no second copy is in memory.
        is_outer = depth < _OUTER_DEPTH
        if is_outer and (result := self._compare_children(start, new, depth)):
            return result
        old, end = _decode_at(self.text, start)
        if old == new:
            return [], end
        if not is_outer and (result := self._compare_children(start, new, depth)):
            return result
        if type(old) is int and isinstance(new, float) and new.is_integer():
            new = int(new)
        return [(start, end, self._serialize_value(start, end, new))], end

    def _compare_children(self, start: int, new: Any, depth: int) -> tuple[list[Edit], int] | None:
        """Returns None unless both are lists of equal length or objects with equal ordered keys."""
        is_object = isinstance(new, dict)
        if not isinstance(new, dict | list) or self.text[start] != ("{" if is_object else "["):
            return None
        edits: list[Edit] = []
        offset = self._skip_pattern(_SEPARATOR, start + 1)
        for child in new:
            if self.text[offset] in "]}":
                return None
            if is_object:
                key, offset = _decode_at(self.text, offset)
                if key != child:
                    return None
                offset, child = self._skip_pattern(_SEPARATOR, offset), new[key]
            child_edits, offset = self.compare_value(offset, child, depth + 1)
            edits += child_edits
            offset = self._skip_pattern(_SEPARATOR, offset)
        return (edits, offset + 1) if self.text[offset] in "]}" else None

    def _skip_pattern(self, pattern: re.Pattern[str], offset: int) -> int:
        match = pattern.match(self.text, offset)
        return match.end() if match else offset

    def _serialize_value(self, start: int, end: int, value: object) -> str:
        is_multiline = self.indent is not None and self.text.find("\n", start, end) >= 0
        serialized = json.dumps(
            value,
            indent=self.indent if is_multiline else None,
            separators=self.separators if is_multiline or self.indent is None else None,
            ensure_ascii=self.text.isascii(),
        )
        if not is_multiline:
            return serialized
        line_start = self.text.rfind("\n", 0, start) + 1
        indentation = self.text[line_start : self._skip_pattern(_INDENT, line_start)]
        return serialized.replace("\n", self.newline + indentation)
