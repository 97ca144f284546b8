"""Atomic writes: a failure leaves the existing files unchanged."""

import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, Self

from ..errors import SpecError
from .sources import FilePath


@contextmanager
def translate_write_errors(path: FilePath, argument_path: str = "$.path") -> Iterator[None]:
    """Raises an `OSError` as a `SpecError` at `argument_path`, the JSON path of `path`."""
    try:
        yield
    except OSError as error:
        message = f"cannot write {path}: {error.strerror or error}"
        raise SpecError.at(argument_path, message) from error


@contextmanager
def open_atomic(path: FilePath) -> Iterator[IO[bytes]]:
    """Yields a staged file that replaces `path` atomically, once it is complete and synced."""
    if os.path.exists(path) and not os.path.isfile(path):  # a pipe or a device cannot be replaced
        with open(path, "wb") as stream:
            yield stream
        return
    target = Path(path).resolve()
    staged_path = target.with_name(f".{secrets.token_hex(8)}.partial")
    try:
        with _open_synced(staged_path, target) as file:
            yield file
        staged_path.replace(target)
    finally:
        staged_path.unlink(missing_ok=True)


@contextmanager
def _open_synced(staged_path: FilePath, target: FilePath) -> Iterator[IO[bytes]]:
    """Creates `staged_path` with the mode of `target`, and syncs it to disk on exit."""
    with open(staged_path, "xb") as file:
        if os.path.exists(target):
            shutil.copymode(target, staged_path)
        yield file
        file.flush()
        os.fsync(file.fileno())


def write_atomic(path: FilePath, data: bytes) -> None:
    with open_atomic(path) as file:
        file.write(data)


class Transaction:
    """Writes several files or none. Each is staged in its target's directory until the commit."""

    def __init__(self) -> None:
        self._token = secrets.token_hex(8)
        self._staged: dict[str, tuple[str, bytes | None]] = {}  # target: staged path, old content
        self._known_directories: set[str] = set()
        self._created_directories: list[str] = []

    def __enter__(self) -> Self:
        return self

    def __exit__(self, error_type: type[BaseException] | None, *_: object) -> None:
        try:
            if error_type is None:
                self._commit()
        finally:
            for staged_path, _old_content in self._staged.values():
                Path(staged_path).unlink(missing_ok=True)
            for directory in reversed(self._created_directories):
                with suppress(OSError):
                    os.rmdir(directory)

    def write(self, path: FilePath, content: bytes) -> None:
        """Does nothing if `path` already contains `content`."""
        target, old_content = os.fspath(path), None
        if os.path.lexists(target):
            target = os.path.realpath(target) if os.path.islink(target) else target
            if os.path.isfile(target):
                old_content = Path(target).read_bytes()
            elif os.path.exists(target):  # reading a named pipe would block
                raise OSError(f"{target} is not a regular file")
        if content == old_content and target not in self._staged:
            return
        staged_path = self._stage(target, old_content)
        is_new = old_content is None  # no data can be lost, so the slow fsync is skipped
        with open(staged_path, "xb") if is_new else _open_synced(staged_path, target) as file:
            file.write(content)

    def copy(self, source: FilePath, path: FilePath) -> None:
        """Does nothing if `path` exists."""
        if not os.path.lexists(path) and os.fspath(path) not in self._staged:
            shutil.copyfile(source, self._stage(os.fspath(path), None))

    def create_directory(self, path: FilePath) -> None:
        if (directory := os.fspath(path)) not in self._known_directories:
            if directory and not os.path.isdir(directory):
                self.create_directory(os.path.dirname(directory))
                os.mkdir(directory)
                self._created_directories.append(directory)
            self._known_directories.add(directory)

    def _stage(self, target: str, old_content: bytes | None) -> str:
        self.create_directory(directory := os.path.dirname(target))
        staged_path = os.path.join(directory, f".{self._token}.{len(self._staged)}.partial")
        if target in self._staged:
            os.unlink(staged_path := self._staged[target][0])
        self._staged[target] = staged_path, old_content
        return staged_path

    def _commit(self) -> None:
        try:
            for target, (staged_path, _) in self._staged.items():
                os.replace(staged_path, target)
        except BaseException:
            for target, (staged_path, old_content) in self._staged.items():
                if os.path.exists(staged_path):
                    continue
                if old_content is None:
                    os.unlink(target)
                else:
                    write_atomic(target, old_content)
            raise
        self._staged, self._created_directories = {}, []
