"""The base class of both engines' networks. B layouts, N elements, D width."""

from abc import ABC, abstractmethod
from typing import NamedTuple

import torch
from torch import Tensor, nn

from ..conditioning import DEFECT_FLAGS, RELATIONS, ZONES, ConditioningBatch
from .architecture import BaseArchitecture
from .label_predictor import MAX_ELEMENTS, LabelPredictor
from .layers import FOURIER_DIM, FourierFeatures, build_embedding, fill_nan
from .structure_encoder import StructureEncoder

PAIR_FEATURES = len(RELATIONS) + 1


class EmbeddedConditioning(NamedTuple):
    canvas: Tensor  # [B, 1, D]
    elements: Tensor  # [B, N, D]
    relations: Tensor  # [B, N, N, PAIR_FEATURES]; the last is whether the labels are equal
    structure: Tensor  # [B, N, N, pair_width] a term of the projection of `relations`


class ConditionedNetwork(nn.Module, ABC):
    log_aspect_range: Tensor  # [2] of the canvases in the training data
    size_quantiles: Tensor  # [labels, 2] a low quantile of the widths and heights in that data
    reads_text = False

    def __init__(self, label_count: int, architecture: BaseArchitecture, pair_width: int) -> None:
        super().__init__()
        self.architecture, width = architecture, architecture.width
        self.fourier = FourierFeatures()
        self.label_embedding = build_embedding(label_count, width)
        self.element_proj = nn.Linear(12 * FOURIER_DIM + len(ZONES) + PAIR_FEATURES, width)
        self.canvas_proj = nn.Linear(1 + len(DEFECT_FLAGS) + 2 * FOURIER_DIM, width)
        self.structure_encoder = StructureEncoder(width, pair_width)
        self.label_predictor = LabelPredictor(label_count)
        self.register_buffer("log_aspect_range", torch.zeros(2))
        self.register_buffer("size_quantiles", torch.zeros(label_count, 2))

    @property
    def device(self) -> torch.device:
        return self.size_quantiles.device

    def embed_conditioning(self, batch: ConditioningBatch) -> EmbeddedConditioning:
        same_label = batch.labels.unsqueeze(1) == batch.labels.unsqueeze(2)
        same_label &= batch.mask.unsqueeze(1)
        pairs = torch.cat([batch.relations, same_label.unsqueeze(-1)], -1).float()
        boxes = torch.stack([batch.pins, batch.drafts], 2)
        measures = torch.cat([boxes, boxes[..., :2] + boxes[..., 2:]], -1).flatten(2)
        box_features = fill_nan(self.fourier.forward(measures))
        features = [box_features, batch.zones.float(), pairs.sum(2).log1p()]
        labels = self.label_embedding.forward(batch.labels)
        structure, pair_structure = self.structure_encoder.forward(batch, labels)
        elements = labels + self.element_proj.forward(torch.cat(features, -1)) + structure
        log_aspect = batch.canvas[:, :1].clamp(*self.log_aspect_range.unbind())
        occupancy = batch.mask.sum(1, keepdim=True).float() / MAX_ELEMENTS
        scale = self.fourier.forward(torch.cat([log_aspect / 8, occupancy / 8], -1))
        canvas = self.canvas_proj.forward(torch.cat([log_aspect, batch.canvas[:, 1:], scale], -1))
        return EmbeddedConditioning(canvas.unsqueeze(1), elements, pairs, pair_structure)

    @property
    @abstractmethod
    def encoder_variant(self) -> str:
        """Names every setting that changes the operations of `encode`; see `runtime.dispatch`."""

    @abstractmethod
    def encode(self, conditioning: ConditioningBatch, /) -> tuple[object, ...]:
        """Runs once for each layout, before the decoding or denoising steps."""
