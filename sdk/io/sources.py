"""Input sources: a file, optionally gzipped, or a binary stream."""

import gzip
import io
import json
import os
import zlib
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from os import PathLike
from pathlib import Path
from typing import IO, Any, Union

from ..domain import limits
from ..domain.labels import normalize_label
from ..domain.messages import format_repr, quote_name
from ..domain.origin import SourceFile
from ..errors import Fault, SpecError

FilePath = str | PathLike[str]
FileOrStream = Union[FilePath, IO[bytes], "Source"]
_MAX_BLANK_LINES = 100


class Source:
    def __init__(self, file: FileOrStream, root: Path | None = None) -> None:
        self.root = root  # the directory that is being read, if the file was found within one
        self.path = Path(file) if isinstance(file, str | PathLike) else None
        is_binary = hasattr(file, "read") and not isinstance(file, io.TextIOBase)
        if self.path is None and not is_binary:
            raise SpecError.at(
                "$.path", f"must be a path or a binary file, got {format_repr(file)}"
            )
        # The base of the asset paths in the file. A stream may come from anyone, so it has none.
        self.directory = self.path.parent if self.path else None
        self.path_or_stream: Any = file
        self.name = str(self.path) if self.path else "the input"
        self._prefix = b""  # peeked from a stream, and replayed by `open`

    @classmethod
    def from_file(cls, file: FileOrStream) -> "Source":
        return file if isinstance(file, Source) else cls(file)

    def create_file(self, format: str, content: object, labels: Iterable[str] = ()) -> SourceFile:
        """Its paths are absolute, since the working directory may change before a write."""
        path, root = (value and make_absolute(value) for value in (self.path, self.root))
        return SourceFile(format, path, content, root, frozenset(map(normalize_label, labels)))

    @property
    def is_directory(self) -> bool:
        return self.path is not None and os.path.isdir(self.path)

    @property
    def base_name(self) -> Path:
        """The file name without its directory and `.gz` suffix."""
        name = Path(self.path.name if self.path else "")
        return Path(name.stem) if name.suffix.lower() == ".gz" else name

    def peek_first_line(self) -> bytes:
        """Returns a stream's first line, with any blank lines before it, without consuming it."""
        if not self._prefix:
            lines = [self.path_or_stream.readline(limits.MAX_LINE_BYTES)]
            while lines[-1].isspace() and len(lines) < _MAX_BLANK_LINES:
                lines.append(self.path_or_stream.readline(limits.MAX_LINE_BYTES))
            self._prefix = b"".join(lines)
        return self._prefix

    @contextmanager
    def open(self) -> Iterator[io.BufferedReader]:
        if self.path is None:
            yield io.BufferedReader(_PrefixedStream(self._prefix, self.path_or_stream))
            return
        with (gzip.open if self.path.suffix.lower() == ".gz" else open)(self.path, "rb") as file:
            yield io.BufferedReader(_PrefixedStream(b"", file))

    def read_bytes(self) -> bytes:
        chunks, size = [], 0
        disk_size = self.path.stat().st_size if self.path else 0
        with self.open() as file:
            while max(size, disk_size) <= limits.MAX_FILE_BYTES and (chunk := file.read(1 << 20)):
                chunks.append(chunk)
                size += len(chunk)
        check_size(max(size, disk_size))
        return b"".join(chunks)

    def read_text(self) -> str:
        return decode_text(self.read_bytes())

    def read_json(self) -> Any:
        return parse_json(self.read_text())

    def iter_lines(self) -> Iterator[tuple[int, str | None]]:
        """Yields (line number, line) for non-blank lines. A line over `LINE_BYTES` is None."""
        with self.open() as file:
            encoding = json.detect_encoding(file.peek(4)[:4])
            text, line_number = io.TextIOWrapper(file, encoding, "surrogateescape"), 0
            while line := text.readline(limits.MAX_LINE_BYTES + 1):
                line_number += 1
                if len(line) > limits.MAX_LINE_BYTES:
                    yield line_number, None
                    while line and not line.endswith("\n"):
                        line = text.readline(limits.MAX_LINE_BYTES)
                elif line.strip():
                    yield line_number, line


class _PrefixedStream(io.RawIOBase):
    """Reads `prefix`, then the remainder of `stream`, which it does not close."""

    def __init__(self, prefix: bytes, stream: Any) -> None:
        self._prefix, self._read = io.BytesIO(prefix), getattr(stream, "read1", stream.read)

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        data = self._prefix.read(len(buffer)) or self._read(len(buffer))
        buffer[: len(data)] = data
        return len(data)


def make_absolute(path: FilePath) -> Path:
    """Normalizes `..` without following symbolic links."""
    return Path(os.path.abspath(path))


def is_same_path(first: FilePath | None, second: FilePath | None) -> bool:
    try:
        return first is not None and second is not None and os.path.samefile(first, second)
    except (OSError, ValueError):
        return False


def decode_text(content: bytes) -> str:
    return content.decode(json.detect_encoding(content))


def check_size(size: int) -> None:
    if size > limits.MAX_FILE_BYTES:
        limit = f"{limits.MAX_FILE_BYTES:,} bytes"
        raise SpecError.at("$", f"exceeds the limit of {limit}; JSON Lines may be of any length")


def validate_line(line: str | None) -> str:
    if line is None:
        raise SpecError.at("$", f"exceeds the limit of {limits.MAX_LINE_BYTES:,} characters")
    try:
        line.encode()
    except UnicodeEncodeError:
        raise SpecError.at("$", "must be saved as UTF-8") from None
    return line.rstrip("\n")


def parse_json(text: str) -> Any:
    try:
        return json.loads(text, object_pairs_hook=_reject_duplicate_keys)
    except ValueError as error:
        raise SpecError.at("$", f"is not valid JSON: {error}") from None
    except RecursionError:
        raise SpecError.at("$", "is nested too deeply") from None


def _reject_duplicate_keys(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if len(fields := dict(pairs)) < len(pairs):
        key, _ = Counter(key for key, _ in pairs).most_common(1)[0]
        raise SpecError.at("$", f"an object has the key {quote_name(key)} twice")
    return fields


@contextmanager
def open_source(file: FileOrStream) -> Iterator[Source]:
    """Converts any read error in the block into a `SpecError` that names the file."""
    source = Source.from_file(file)
    try:
        yield source
    except SpecError as error:
        raise SpecError(_add_file_name(fault, source.name) for fault in error.faults) from None
    except UnicodeDecodeError as error:
        raise SpecError.at("$", f"{source.name} must be saved as UTF-8: {error}") from None
    except RecursionError:
        raise SpecError.at("$", f"{source.name} is nested too deeply") from None
    except (OSError, EOFError, zlib.error, ValueError) as error:
        reason = getattr(error, "strerror", None) or error
        raise SpecError.at("$", f"cannot read {source.name}: {reason}") from None


def _add_file_name(fault: Fault, name: str) -> Fault:
    """A fault from a file within a directory already names that file."""
    has_name = f"(in {name}" in fault.message
    return fault if has_name else Fault(fault.path, f"{fault.message} (in {name})")
