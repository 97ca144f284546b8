"""Generation for more specs than fit in memory: a stream, or a file sharded across processes."""

import hashlib
import os
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import batched
from pathlib import Path

import attrs

from ..config import Config
from ..domain.field_types import Number
from ..domain.layout import Layout
from ..domain.spec import LayoutSpec
from ..domain.value import validate_argument
from ..errors import LayoutError, SpecError
from ..io.atomic_write import translate_write_errors, write_atomic
from ..io.native import encode_json, parse_spec_or_error
from ..io.sources import FilePath, open_source
from .api import generate_many, load_model, resolve_config, resolve_seed

_CHUNK_SIZE = 256  # specs; also the size of a part, so a resumed run depends on it
NumberedSpec = tuple[int, LayoutSpec | SpecError]


def generate_stream(
    specs: Iterable[NumberedSpec], config: Config, seed: int | None
) -> Iterator[tuple[int, Layout | LayoutError]]:
    """Spec number k + 1 gets the seed `seed` + k, even if other specs are invalid."""
    generate = partial(generate_many, config=config, return_exceptions=True)
    for chunk in batched(specs, _CHUNK_SIZE):
        valid = {number: spec for number, spec in chunk if isinstance(spec, LayoutSpec)}
        seeds = None if seed is None else [seed + number - 1 for number in valid]
        results = iter(generate(valid.values(), seed=seeds) if valid else ())
        for number, spec in chunk:
            yield number, spec if isinstance(spec, SpecError) else next(results)


def generate_parts(
    specs: FilePath,
    folder: FilePath,
    *,
    config: Config | None = None,
    seed: int = 0,
    rank: int | None = None,
    workers: int | None = None,
) -> int:
    """Writes the layouts for a JSON Lines file to `folder`, in parts. Returns the failure count.

    `rank` is the index of this process among `workers`; both default to torchrun's values. Existing
    parts are kept, so a run can resume with any number of processes and give the same result.
    """
    config, seed, directory = resolve_config(config), resolve_seed(seed or 0), Path(folder)
    workers = _resolve_setting("workers", workers, "WORLD_SIZE", Number(1, integer=True))
    rank = _resolve_setting("rank", rank, "RANK", Number(0, workers - 1, integer=True))
    with open_source(specs) as source:
        with source.open() as file:
            digest = hashlib.file_digest(file, "sha256").hexdigest()
        lines, asset_directory = source.iter_lines(), source.directory
    with translate_write_errors(directory, "$.folder"):
        _ensure_manifest(directory, digest, config, seed)
        return sum(
            _write_part(chunk, directory / f"{part_index:08}.jsonl", config, seed, asset_directory)
            for part_index, chunk in enumerate(batched(lines, _CHUNK_SIZE))
            if part_index % workers == rank
        )


def _resolve_setting(name: str, value: int | None, env_variable: str, field_type: Number) -> int:
    value = int(os.environ.get(env_variable, field_type.minimum)) if value is None else value
    return int(validate_argument(name, field_type, value))


def _ensure_manifest(directory: Path, digest: str, config: Config, seed: int) -> None:
    """Writes or verifies the run manifest, so that parts of different runs never mix."""
    settings = attrs.asdict(config, filter=lambda f, _: f.name not in ("device", "time_limit"))
    if not isinstance(config.engine, str):
        settings["engine"] = type(config.engine).__name__
    settings["labels"] = dict(config.labels)
    manifest, path = {"specs": digest, "seed": seed, **settings}, directory / "run.manifest"
    if not path.exists():
        if any(directory.glob("*.jsonl")) and not path.exists():  # another process may have started
            message = f"{directory} contains other JSON Lines files; use an empty directory"
            raise SpecError.at("$.folder", message)
        load_model(config)  # an invalid config must raise before the manifest is written
        directory.mkdir(parents=True, exist_ok=True)
        write_atomic(path, encode_json(manifest))
    with open_source(path) as source:
        stored = source.read_json()
    stored.setdefault("measure_text", config.measure_text)  # earlier releases lack it
    if (stored.get("engine"), manifest["engine"]) == ("autoregressive", "auto"):
        manifest["engine"] = "autoregressive"  # the default before "auto" existed
    if changed_keys := ", ".join(key for key in manifest if stored.get(key) != manifest[key]):
        raise SpecError.at("$.folder", f"{directory} holds a run that differs in: {changed_keys}")


def _write_part(
    lines: Iterable[tuple[int, str | None]],
    path: Path,
    config: Config,
    seed: int,
    asset_directory: Path | None,
) -> int:
    """Writes the part unless it exists, and returns its failure count."""
    errors_path = path.with_suffix(".errors")
    if not path.exists():
        specs = ((number, parse_spec_or_error(line, asset_directory)) for number, line in lines)
        layout_lines, error_lines = [], []
        for number, result in generate_stream(specs, config, seed):
            if isinstance(result, Layout):
                layout_lines.append(encode_json(result.to_dict()))
            else:
                error_lines.append(encode_json({"line": number, **result.to_dict()}))
        errors_path.unlink(missing_ok=True)
        if error_lines:
            write_atomic(errors_path, b"".join(error_lines))
        write_atomic(path, b"".join(layout_lines))
    return errors_path.read_bytes().count(b"\n") if errors_path.exists() else 0
