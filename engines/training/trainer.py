"""The training loop: learning-rate schedule, EMA, validation, early stopping and checkpoints."""

import copy
import json
import math
import time
from collections.abc import Callable, Sequence
from pathlib import Path

import attrs
import numpy as np
import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import load_file, save
from torch import Tensor, nn
from tqdm import tqdm

from sdk import EngineError

from ..checkpoint import migrate_weights
from ..geometry import to_xywh
from ..nn.conditioned_network import ConditionedNetwork
from .batches import BatchLoader
from .distributed import DistributedContext
from .muon import Muon
from .registry import LossFunction
from .samples import Sample
from .tasks import TrainingBatch

_WARMUP_STEPS = 200
_WARMUP_FRACTION, _DECAY_FRACTION = 0.2, 0.4
_WEIGHT_DECAY = 0.1
_MIN_MUON_DIMENSION = 32
_VALIDATION_EPOCHS = 3  # each with newly sampled conditioning


@attrs.define
class TrainerState:
    """Checkpoints store this as JSON, so the field names are part of their format."""

    step: int = 0
    seconds: float = 0
    losses: list[tuple[int, float]] = attrs.Factory(list)  # (step, validation loss)


@attrs.frozen
class Schedule:
    steps: int = 20_000
    minutes: float = math.inf  # ends the run earlier if `steps` would take longer
    deadline: float = math.inf  # a `time.time` timestamp; a resumed run subtracts its elapsed time
    batch_elements: int = 640
    learning_rate: float = 1.5e-3
    validate_every: int = 500
    patience: int = 10
    keep_last: bool = False  # sample quality can still improve after the validation loss rises
    seed: int = 0
    augmentation: float = 1  # scales the probability of each transform

    def get_remaining_fraction(self, state: TrainerState) -> float:
        return 1 - max(state.step / self.steps, state.seconds / (60 * self.minutes))

    def get_learning_rate(self, state: TrainerState) -> float:
        """Warmup-stable-decay. The constant phase lets a run resume with more `steps`."""
        remaining = self.get_remaining_fraction(state)
        warmup = max((state.step + 1) / _WARMUP_STEPS, (1 - remaining) / _WARMUP_FRACTION)
        return self.learning_rate * min(1, warmup, remaining / _DECAY_FRACTION)

    def count_validations_since_best(self, state: TrainerState) -> int:
        """With `keep_last`, the latest validation always counts as the best."""
        losses = [loss for _, loss in state.losses]
        return 0 if self.keep_last or not losses else len(losses) - 1 - int(np.argmin(losses))

    def is_finished(self, state: TrainerState) -> bool:
        stops_early = self.count_validations_since_best(state) >= self.patience
        return stops_early or self.get_remaining_fraction(state) <= 0


def seed_torch(seed: int, device: torch.device) -> None:
    """If `device` is the CPU, leaves the random state of every GPU unchanged."""
    (torch.default_generator if device.type == "cpu" else torch).manual_seed(seed)


def _build_optimizers(network: ConditionedNetwork) -> dict[str, torch.optim.Optimizer]:
    """Muon for the hidden matrices, which it trains in far fewer steps, and AdamW for the rest."""
    # Checkpoints store optimizer state by index, so the parameters that older ones lack are last.
    newer = {id(weight): weight for weight in network.structure_encoder.parameters()}
    matrices = [layer.weight for layer in network.modules() if isinstance(layer, nn.Linear)]
    matrices = [matrix for matrix in matrices if id(matrix) not in newer]
    hidden = {id(matrix): matrix for matrix in matrices if min(matrix.shape) >= _MIN_MUON_DIMENSION}
    others = [weight for weight in network.parameters() if id(weight) not in hidden | newer]
    groups = [
        {"params": [weight for weight in others if weight.ndim > 1], "weight_decay": _WEIGHT_DECAY},
        {"params": [weight for weight in others if weight.ndim <= 1], "weight_decay": 0},
        {"params": [*newer.values()], "weight_decay": _WEIGHT_DECAY},
    ]
    return {
        "muon": Muon(hidden.values(), _WEIGHT_DECAY),
        "adam": torch.optim.AdamW(groups, betas=(0.9, 0.98), fused=True),
    }


class _LossModule(nn.Module):
    """A batch's total loss. DistributedDataParallel needs every parameter use in one `forward`."""

    def __init__(self, network: ConditionedNetwork, loss_fn: LossFunction) -> None:
        super().__init__()
        self.network, self.loss_fn = network, loss_fn

    def forward(self, batch: TrainingBatch) -> Tensor:
        (conditioning, boxes, _), predictor = batch, self.network.label_predictor
        label_loss = predictor.compute_loss(conditioning.labels, to_xywh(boxes), conditioning.mask)
        box_loss = self.loss_fn(self.network, conditioning, boxes)
        return box_loss.sum() + (label_loss * batch.has_unbiased_labels).sum()


class Trainer:
    """Uses torch's global random state, and reseeds it at every step."""

    def __init__(
        self,
        network: ConditionedNetwork,
        loss_fn: LossFunction,
        schedule: Schedule,
        context: DistributedContext,
    ) -> None:
        self.network, self.loss_fn = network, loss_fn
        self.schedule, self.context, self.state = schedule, context, TrainerState()
        self.loss_module = context.wrap_module(_LossModule(network, loss_fn))
        self.ema_network = copy.deepcopy(network).eval().requires_grad_(False)
        self.parameters: list[Tensor] = [*network.parameters()]
        self.ema_parameters: list[Tensor] = [*self.ema_network.parameters()]
        self.optimizers = _build_optimizers(network)

    def run(
        self,
        training: Sequence[Sample],
        validation: Sequence[Sample],
        on_validation: Callable[[bool], None],
    ) -> None:
        """Trains until the schedule ends. `on_validation` receives whether the weights are best."""
        state, context, device = self.state, self.context, self.network.device
        options = self.schedule.batch_elements, self.network.reads_text, device
        train_loader, val_loader = (BatchLoader(data, *options) for data in (training, validation))
        seed_torch(0, device)
        val_batches = [b for _ in range(_VALIDATION_EPOCHS) for b in val_loader.iterate_epoch()]
        minutes = min(self.schedule.minutes, max((self.schedule.deadline - time.time()) / 60, 1e-6))
        schedule = attrs.evolve(self.schedule, minutes=context.broadcast_value(minutes))
        start_time, quiet = time.perf_counter() - state.seconds, context.rank > 0
        with tqdm(
            total=schedule.steps, initial=state.step, unit="step", mininterval=1, disable=quiet
        ) as progress_bar:
            while not schedule.is_finished(state):
                batch_index = state.step * context.world_size + context.rank
                seed_torch(schedule.seed * 1_000_003 + batch_index, device)
                batch = train_loader.sample_batch(state.step, schedule.augmentation)
                self._train_step(batch, schedule.get_learning_rate(state))
                state.step += 1
                state.seconds = context.broadcast_value(time.perf_counter() - start_time)
                progress_bar.update()
                if state.step % schedule.validate_every == 0 or schedule.is_finished(state):
                    loss = context.broadcast_value(self._compute_validation_loss(val_batches))
                    if not math.isfinite(loss):
                        raise EngineError("training diverged; try a lower learning rate")
                    state.losses.append((state.step, loss))
                    progress_bar.set_postfix(validation=f"{loss:.3f}")
                    on_validation(schedule.count_validations_since_best(state) == 0)

    def _train_step(self, batch: TrainingBatch, learning_rate: float) -> None:
        """Updates the parameters and their EMA, without synchronizing with the device."""
        loss = self.loss_module(batch) / self.schedule.batch_elements
        for parameter in self.parameters:
            parameter.grad = None
        loss.backward()
        torch.nn.utils.clip_grad_norm_(self.parameters, 2.0)
        for optimizer in self.optimizers.values():
            for group in optimizer.param_groups:
                group["lr"] = learning_rate
            optimizer.step()
        ema_rate = max(0.002, 9 / (10 + self.state.step))  # 1 - decay
        with torch.no_grad():
            torch._foreach_lerp_(self.ema_parameters, self.parameters, ema_rate)

    @torch.no_grad()
    def _compute_validation_loss(self, batches: Sequence[TrainingBatch]) -> float:
        """Returns the EMA network's mean loss per element, with the same noise at every call."""
        seed_torch(0, self.network.device)
        losses = [self.loss_fn(self.ema_network, b.conditioning, b.boxes).sum() for b in batches]
        element_count = sum(batch.conditioning.mask.sum() for batch in batches)
        return float(torch.stack(losses).sum() / element_count)

    def serialize_checkpoint(self, fingerprint: str) -> bytes:
        """Keys are `network/NAME`, `average/NAME` (the EMA) and `OPTIMIZER/INDEX MOMENT`."""
        tensors: dict[str, Tensor] = {}
        for prefix, network in (("network", self.network), ("average", self.ema_network)):
            tensors |= {f"{prefix}/{name}": value for name, value in network.state_dict().items()}
        for prefix, optimizer in self.optimizers.items():
            for index, moments in optimizer.state_dict()["state"].items():
                tensors |= {f"{prefix}/{index} {name}": value for name, value in moments.items()}
        metadata = {"progress": json.dumps(attrs.asdict(self.state)), "identity": fingerprint}
        return save(tensors, metadata)

    def load_checkpoint(self, path: Path, fingerprint: str) -> None:
        try:
            with safe_open(path, "pt") as file:
                metadata = file.metadata() or {}
            tensors = load_file(path)
        except SafetensorError as error:
            raise EngineError(f"{path} is corrupt: {error}") from error
        if metadata.get("identity") != fingerprint:
            raise EngineError(f"{path} is from a run with a different dataset or architecture")
        self.state = TrainerState(**json.loads(metadata["progress"]))
        state_dicts: dict[str, dict[str, Tensor]] = {}
        for key, tensor in tensors.items():
            prefix, name = key.split("/")
            state_dicts.setdefault(prefix, {})[name] = tensor.clone()
        self.network.load_state_dict(migrate_weights(state_dicts["network"], self.network))
        self.ema_network.load_state_dict(migrate_weights(state_dicts["average"], self.network))
        for prefix, optimizer in self.optimizers.items():
            moments: dict[int, dict[str, Tensor]] = {}
            for key, tensor in state_dicts.get(prefix, {}).items():
                index, name = key.split()
                moments.setdefault(int(index), {})[name] = tensor
            optimizer.load_state_dict(optimizer.state_dict() | {"state": moments})
