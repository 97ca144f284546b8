"""Image and font sources. A validated source is a local path or bytes, and never a URL."""

import base64
import os
import re
import stat
from pathlib import Path
from typing import Annotated, Any
from urllib.parse import unquote_to_bytes

from ..errors import SpecError
from .field_types import FieldType, Schema, String, reject_value
from .limits import MAX_ASSET_BYTES, MAX_PATH_LENGTH
from .messages import quote_name

_URL_PATTERN = re.compile(r"\s*[a-z][a-z0-9+.-]+://", re.IGNORECASE)
_INVALID_PATH_CHARACTER = re.compile("[\0\ud800-\udc7f\udd00-\udfff]")  # for `os.stat`
_SIGNATURES = {
    "image/png": rb"\x89PNG",
    "image/jpeg": rb"\xff\xd8\xff",
    "image/gif": rb"GIF8",
    "image/webp": rb"RIFF....WEBP",
    "image/svg+xml": rb"(\xef\xbb\xbf)?\s*<",
    "font/ttf": rb"\x00\x01\x00\x00",
    "font/otf": rb"OTTO",
    "font/woff": rb"wOFF",
}


class _AssetField(FieldType):
    def read(self, value: Any, from_json: bool) -> str | bytes:
        if isinstance(value, bytes | bytearray | memoryview) and not from_json:
            return bytes(value)
        text = String().read(os.fspath(value) if isinstance(value, os.PathLike) else value, False)
        if text[:5].lower() == "data:":
            return _decode_data_uri(text)
        if _URL_PATTERN.match(text):
            reject_value("a local path or a data URI", text, "; URLs are never fetched")
        if len(text) > MAX_PATH_LENGTH or _INVALID_PATH_CHARACTER.search(text):
            reject_value("a valid path or a data URI", text)
        return text

    def schema(self) -> Schema:
        return String().schema()


ASSET_FIELD = _AssetField()
AssetSource = Annotated[str | bytes | os.PathLike[str], ASSET_FIELD]


def _decode_data_uri(uri: str) -> bytes:
    header, separator, payload = uri.partition(",")
    try:
        data = unquote_to_bytes(payload)
        if header.lower().endswith(";base64"):
            data = base64.b64decode(b"".join(data.split()), validate=True)
    except ValueError:
        reject_value("a data URI with valid base64 data", uri)
    return data if separator else reject_value("a data URI with a comma before its data", uri)


def detect_media_type(data: bytes) -> str:
    matches = (name for name, pattern in _SIGNATURES.items() if re.match(pattern, data, re.DOTALL))
    return next(matches, "application/octet-stream")


def is_svg(data: bytes) -> bool:
    return detect_media_type(data) == "image/svg+xml"


def encode_data_uri(data: bytes) -> str:
    return f"data:{detect_media_type(data)};base64,{base64.b64encode(data).decode()}"


def stat_asset(path: str | os.PathLike[str]) -> os.stat_result:
    """Raises a `SpecError` unless `path` is a regular file, because reading a FIFO would block."""
    try:
        status = Path(path).stat()
    except OSError as error:
        raise _build_read_error(path, error.strerror) from None
    except UnicodeEncodeError as error:
        raise _build_read_error(path, f"the file system encoding is {error.encoding}") from None
    if not stat.S_ISREG(status.st_mode):
        raise _build_read_error(path, "it is not a regular file")
    if status.st_size > MAX_ASSET_BYTES:
        raise _build_read_error(path, f"it exceeds the limit of {MAX_ASSET_BYTES:,} bytes")
    return status


def read_asset(source: AssetSource) -> bytes:
    """The bytes of `source`. Raises a `SpecError` at `$` if its file cannot be read."""
    if isinstance(source, bytes):
        return source
    stat_asset(source)
    try:
        return Path(source).read_bytes()
    except OSError as error:
        raise _build_read_error(source, error.strerror) from None


def _build_read_error(path: str | os.PathLike[str], reason: str | None) -> SpecError:
    return SpecError.at("$", f"cannot read {quote_name(os.fspath(path))}: {reason}")
