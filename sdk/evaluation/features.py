"""The feature network behind FID, trained as in LayoutGAN++ (Kikuchi et al. 2021).

It learns to discriminate real from noised layouts, and to reconstruct them from a summary token.
B layouts, N element slots. Label 0 is padding.
"""

import json
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from itertools import batched
from pathlib import Path

import numpy as np
import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import load_file, save
from torch import Tensor, nn
from torch.nn import functional

from ..domain.geometry import Array
from ..errors import SpecError
from ..metrics.boxes import LabeledBoxes
from ..pipeline.devices import resolve_device

_DIM, _DEPTH, _MAX_ELEMENTS = 256, 4, 20
_NOISE_STD, _BATCH_SIZE = 0.05, 64


def _build_transformer() -> nn.TransformerEncoder:
    layer = nn.TransformerEncoderLayer(_DIM, 4, _DIM // 2, batch_first=True, norm_first=True)
    return nn.TransformerEncoder(layer, _DEPTH, nn.LayerNorm(_DIM), enable_nested_tensor=False)


class FeatureNetwork(nn.Module):
    def __init__(self, labels: Sequence[str]) -> None:
        super().__init__()
        self.label_ids = {label: index for index, label in enumerate(labels, 1)}
        self.label = nn.Embedding(len(labels) + 1, _DIM)
        self.box = nn.Linear(4, _DIM)
        self.join = nn.Linear(2 * _DIM, _DIM)
        self.summary = nn.Parameter(torch.randn(1, 1, _DIM))
        self.encoder = _build_transformer()

    def forward(self, labels: Tensor, boxes: Tensor) -> Tensor:
        embeddings = torch.cat([self.label.forward(labels), self.box.forward(4 * boxes)], -1)
        tokens = [self.summary.expand(len(labels), 1, -1), self.join.forward(embeddings).relu()]
        padding = functional.pad(labels == 0, (1, 0))
        return self.encoder.forward(torch.cat(tokens, 1), src_key_padding_mask=padding)[:, 0]

    def collate_layouts(self, layouts: Sequence[LabeledBoxes]) -> tuple[Tensor, Tensor]:
        """Returns labels [B, N], and centers and sizes [B, N, 4], sorted from top to bottom."""
        if unknown := {label for boxes in layouts for label in boxes.labels} - set(self.label_ids):
            message = f"the feature network was not trained on labels {', '.join(sorted(unknown))}"
            raise SpecError.at("$.features", message)
        labels = np.zeros((len(layouts), max(len(layout.labels) for layout in layouts)), np.int64)
        corners = np.zeros((*labels.shape, 4), np.float32)
        for row, layout in enumerate(layouts):
            order = layout.corners[:, 1].argsort(kind="stable")
            labels[row, : len(order)] = [self.label_ids[layout.labels[index]] for index in order]
            corners[row, : len(order)] = layout.corners[order]
        starts, ends = np.split(corners, 2, -1)
        boxes = np.concatenate([(starts + ends) / 2, ends - starts], -1)
        device = self.summary.device
        return torch.from_numpy(labels).to(device), torch.from_numpy(boxes).to(device)

    @torch.inference_mode()
    def extract_features(self, layouts: Sequence[LabeledBoxes]) -> Array:
        """[B, _DIM], in no particular order."""
        ordered = sorted(layouts, key=lambda layout: len(layout.labels))
        batches = map(self.collate_layouts, batched(ordered, _BATCH_SIZE))
        return torch.cat([self.forward(*batch) for batch in batches]).cpu().numpy()


class _TrainingHeads(nn.Module):
    """The discriminator and the reconstruction decoder. They are not saved."""

    def __init__(self, label_count: int) -> None:
        super().__init__()
        self.discriminator = nn.Linear(_DIM, 1)
        self.positions = nn.Parameter(torch.randn(_MAX_ELEMENTS, _DIM))
        self.decoder = _build_transformer()
        self.output = nn.Linear(_DIM, 4 + label_count + 1)

    def forward(self, summaries: Tensor, labels: Tensor, boxes: Tensor, is_real: Tensor) -> Tensor:
        """Returns the training loss."""
        tokens = summaries.unsqueeze(1) + self.positions[: labels.shape[1]]
        hidden = self.decoder.forward(tokens, src_key_padding_mask=labels == 0)
        decoded, mask = self.output.forward(hidden), (labels > 0).unsqueeze(-1)
        box_loss = ((decoded[..., :4].sigmoid() - boxes).square() * mask).sum() / mask.sum() / 4
        logits = self.discriminator.forward(summaries)[:, 0]
        return (
            functional.binary_cross_entropy_with_logits(logits, is_real.float())
            + functional.cross_entropy(decoded[..., 4:].mT, labels, ignore_index=0)
            + 10 * box_loss
        )


class _AdamW(torch.optim.AdamW):
    def _accelerator_graph_capture_health_check(self) -> None:
        """Torch's check initializes the accelerator in every step, even for CPU parameters."""


@contextmanager
def _seed_temporarily(device: torch.device) -> Iterator[None]:
    """Seeds the default generators of the CPU and of `device`, and touches no other device."""
    accelerators = [] if device.type == "cpu" else [device]
    with torch.random.fork_rng(accelerators, device_type=device.type):
        torch.default_generator.manual_seed(0)
        if accelerators:
            state = torch.Generator(device).manual_seed(0).get_state()
            torch.get_device_module(device).set_rng_state(state, device)
        yield


def train_network(
    layouts: list[LabeledBoxes], steps: int, device_name: str, progress: Callable[[int, int], None]
) -> FeatureNetwork:
    """Each of `layouts` must have at most `_MAX_ELEMENTS` elements."""
    vocabulary = sorted({label for layout in layouts for label in layout.labels})
    ordered = sorted(layouts, key=lambda layout: len(layout.labels))
    device, rng = resolve_device(device_name), np.random.default_rng(0)
    with _seed_temporarily(device), torch.enable_grad():
        network = FeatureNetwork(vocabulary).to(device)
        heads = _TrainingHeads(len(vocabulary)).to(device)
        optimizer = _AdamW([*network.parameters(), *heads.parameters()], fused=True)
        for step in range(steps):
            optimizer.param_groups[0]["lr"] = 6e-4 * min((step + 1) / 100, 1 - step / steps)
            # Samples layouts of similar length, to minimize padding.
            quantiles = abs(rng.random() + rng.uniform(-0.1, 0.1, _BATCH_SIZE))
            rows = (np.minimum(quantiles, 2 - quantiles) * (len(ordered) - 1)).round().astype(int)
            labels, boxes = network.collate_layouts([ordered[row] for row in rows])
            is_real = torch.rand(_BATCH_SIZE, device=device) < 0.5
            boxes = boxes + _NOISE_STD * torch.randn_like(boxes) * ~is_real[:, None, None]
            loss = heads.forward(network.forward(labels, boxes), labels, boxes, is_real)
            optimizer.zero_grad()
            loss.backward()  # type: ignore[no-untyped-call]
            optimizer.step()
            progress(step + 1, steps)
    return network.eval()


def serialize_network(network: FeatureNetwork) -> bytes:
    weights = {name: value.half() for name, value in network.state_dict().items()}
    return save(weights, {"labels": json.dumps(list(network.label_ids))})


def load_network(path: Path) -> FeatureNetwork:
    try:
        with safe_open(path, "pt") as file, torch.random.fork_rng([]):
            network = FeatureNetwork(json.loads(file.metadata()["labels"]))
        network.load_state_dict(load_file(path))
    except (OSError, SafetensorError, RuntimeError, LookupError, TypeError, ValueError) as error:
        reason = " ".join(str(error).split())[:200]
        raise SpecError.at("$.features", f"{path} is not a feature network: {reason}") from error
    return network.eval()
