"""A complete training run for one engine, from layouts to a model directory."""

import hashlib
import json
from collections import Counter
from collections.abc import Callable, Sequence
from pathlib import Path

import attrs
import torch

from sdk import Layout, ModelInfo, SpecError
from sdk.domain.labels import normalize_label
from sdk.io.atomic_write import write_atomic

from ..checkpoint import MANIFEST_NAME, ModelManifest, get_weights_path, save_weights
from . import dataset
from .distributed import join_process_group
from .preprocessing import Preprocessor
from .registry import ENGINE_TYPES, Architecture, get_engine_name
from .samples import Sample
from .trainer import Schedule, Trainer, TrainerState, seed_torch
from .transfer import PretrainedModel


@attrs.frozen
class DatasetSplits:
    training: Sequence[Layout]
    validation: Sequence[Layout]
    supplement: Sequence[Layout] = ()  # a biased sample, so the label predictor does not use it
    preprocess: Preprocessor | None = None


def train_engine(
    splits: DatasetSplits,
    directory: Path,
    *,
    architecture: Architecture,
    schedule: Schedule,
    device: torch.device,
    metadata: ModelInfo | None = None,
    pretrained: PretrainedModel | None = None,
    resume: bool = False,
    log: Callable[[str], None] = lambda _: None,
) -> TrainerState:
    """Trains the engine of `architecture`, and writes its weights and checkpoint to `directory`,
    which may contain the other engine. `metadata` supplies the aliases and the model card."""
    engine = get_engine_name(architecture)
    checkpoint_path = get_checkpoint_path(directory, engine)
    labels = dataset.find_labels([*splits.training, *splits.supplement])
    if pretrained:
        keys = {*map(normalize_label, pretrained.info.labels)}
        labels = (
            *pretrained.info.labels,
            *(new for new in labels if normalize_label(new) not in keys),
        )
    _check_output_directory(directory, engine, labels, resume)
    metadata = metadata or _read_manifest(directory).info
    base = pretrained.derive_metadata() if pretrained and not metadata.labels else metadata
    model = _replace_labels(base, labels)
    training, validation = _build_samples(splits, model, log)
    nesting = dataset.find_nesting(training, labels)
    for outer, inner_labels in ((pretrained and pretrained.info.nesting) or {}).items():
        nesting[outer] = sorted({*inner_labels, *nesting.get(outer, ())})
    tidy = metadata.tidy if metadata.labels else dataset.has_few_collisions(training)
    model = attrs.evolve(model, tidy=tidy, nesting=nesting if tidy else None)

    def save_checkpoint(is_best: bool) -> None:
        if context.rank:
            return
        if not checkpoint_path.exists():  # weights without a checkpoint block resuming and retrying
            write_atomic(checkpoint_path, initial_checkpoint)
        if is_best:
            save_weights(trainer.ema_network, get_weights_path(directory, engine))
            _write_manifest(directory, model, architecture, trainer.state, len(training))
        write_atomic(checkpoint_path, trainer.serialize_checkpoint(fingerprint))

    fingerprint = _compute_fingerprint(labels, [*training, *validation], architecture)
    gpu_indices = range(torch.cuda.device_count() if device.type == "cuda" else 0)
    with torch.random.fork_rng(gpu_indices), join_process_group(device) as context:
        seed_torch(schedule.seed, device)
        network = ENGINE_TYPES[engine].network(len(labels), architecture)
        if pretrained:
            pretrained.transfer_weights(network, labels)
        trainer = Trainer(network.to(device), ENGINE_TYPES[engine].loss, schedule, context)
        if resume:
            trainer.load_checkpoint(checkpoint_path, fingerprint)
        size_quantiles = dataset.compute_size_quantiles(training, len(labels))
        log_aspect_range = dataset.estimate_log_aspect_range(training)
        for module in (trainer.network, trainer.ema_network):
            module.size_quantiles.copy_(torch.from_numpy(size_quantiles))
            module.log_aspect_range.copy_(torch.from_numpy(log_aspect_range))
        directory.mkdir(parents=True, exist_ok=True)
        initial_checkpoint = trainer.serialize_checkpoint(fingerprint)
        trainer.run(training, validation, save_checkpoint)
    return trainer.state


def get_checkpoint_path(directory: Path, engine: str) -> Path:
    return directory / f"{engine}.checkpoint.safetensors"


def _replace_labels(model: ModelInfo, labels: tuple[str, ...]) -> ModelInfo:
    """Keeps only the aliases that map to one of `labels` and are not themselves in `labels`."""
    is_label, pairs = ModelInfo(labels).supports_label, model.aliases.items()
    aliases = {alias: label for alias, label in pairs if is_label(label) and not is_label(alias)}
    return attrs.evolve(model, labels=labels, aliases=aliases)


def _read_manifest(directory: Path) -> ModelManifest:
    exists = (directory / MANIFEST_NAME).exists()
    return ModelManifest.read(directory) if exists else ModelManifest(ModelInfo(), {})


def _check_output_directory(out: Path, engine: str, labels: tuple[str, ...], resume: bool) -> None:
    existing_labels = _read_manifest(out).info.labels
    has_checkpoint = get_checkpoint_path(out, engine).exists()
    if resume and not has_checkpoint:
        raise SpecError.at("$.out", f"{out} has no checkpoint of the {engine} engine to resume")
    if not resume and (has_checkpoint or get_weights_path(out, engine).exists()):
        message = f"{out} contains a model for the {engine} engine; resume it, or use another path"
        raise SpecError.at("$.out", message)
    if existing_labels and existing_labels != labels:
        difference = ", ".join(sorted({*existing_labels} ^ {*labels}))
        raise SpecError.at("$.out", f"{out} contains a model whose labels differ by: {difference}")


def _build_samples(
    splits: DatasetSplits, model: ModelInfo, log: Callable[[str], None]
) -> tuple[list[Sample], list[Sample]]:
    notes = Counter[str]()

    def convert_split(layouts: Sequence[Layout], supplementary: bool = False) -> list[Sample]:
        samples = dataset.to_samples(layouts, model, notes, supplementary) if model.labels else []
        return splits.preprocess(samples, model, notes) if splits.preprocess else samples

    training, validation = convert_split(splits.training), convert_split(splits.validation)
    for name, samples in (("training", training), ("validation", validation)):
        if not samples:
            raise SpecError.at(f"$.{name}", "has no usable layout")
    training += convert_split(splits.supplement, supplementary=True)
    for samples, purpose in ((training, "train"), (validation, "validate")):
        box_count = sum(len(sample.labels) for sample in samples)
        log(f"{len(samples):,} layouts with {box_count:,} boxes to {purpose} on")
    for note, count in (+notes).items():
        log(f"{count:,} {note}")
    return training, validation


def _write_manifest(
    out: Path, model: ModelInfo, architecture: Architecture, state: TrainerState, layout_count: int
) -> None:
    """Writes `model.json`, preserving its entries for the other engine."""
    engine, previous = get_engine_name(architecture), _read_manifest(out)
    step, loss = state.losses[-1]
    summary = {
        "layouts": layout_count,
        "steps": step,
        "minutes": round(state.seconds / 60, 1),
        "validation_loss": round(loss, 3),
    }
    card = {**model.card, "training": {**previous.info.card.get("training", {}), engine: summary}}
    engines = {**previous.engines, engine: attrs.asdict(architecture)}
    ModelManifest(attrs.evolve(model, card=card), engines).write(out)


def _compute_fingerprint(
    labels: Sequence[str], samples: Sequence[Sample], architecture: Architecture
) -> str:
    """Hashes the inputs that must be unchanged for a checkpoint to be resumable."""
    settings = attrs.asdict(architecture)
    if not settings.get("refiner_layers", 1):  # older checkpoints were hashed without this key
        del settings["refiner_layers"]
    digest = hashlib.sha256(json.dumps([labels, settings]).encode())
    for sample in samples:
        digest.update(sample.labels.tobytes() + sample.boxes.tobytes() + sample.texts.tobytes())
    return digest.hexdigest()
