"""The likelihood of real layouts under teacher forcing, and the loss of the draft refiner.

B layouts, N elements in decoding order, M = N + 1 slots with the canvas first.
"""

import math

import torch
from torch import Tensor

from ..conditioning import ConditioningBatch, find_free_edges
from ..geometry import to_edges, to_xywh
from ..nn.iou_loss import compute_iou_loss
from ..nn.layers import MASKED_LOGIT, build_attention
from .heads import LINK_DIM, Candidates, CopySources
from .model import RECENCY_DECAY, EncoderDecoder
from .network import AutoregressiveNetwork
from .refiner import ITERATION_COUNT, DraftRefiner, RefinerInputs

_REFINED_FRACTION = 1 / 3  # of a batch; the refiner would otherwise take most of each step
_ABSOLUTE_ERROR_WEIGHT = 2.0  # IoU alone would leave the edges of large boxes misaligned


def compute_loss(network: AutoregressiveNetwork, batch: ConditioningBatch, boxes: Tensor) -> Tensor:
    """[] the total loss of the decoder and the refiner, which share no parameters."""
    loss = compute_nll_loss(network, batch, boxes).sum()
    if network.refiner is None:
        return loss
    rows = slice(math.ceil(_REFINED_FRACTION * len(boxes)))
    batch = ConditioningBatch(*(tensor[rows] for tensor in batch))
    return loss + compute_refiner_loss(network.refiner, batch, boxes[rows]).sum()


def compute_refiner_loss(refiner: DraftRefiner, batch: ConditioningBatch, boxes: Tensor) -> Tensor:
    """[B, N] about 1 - IoU, summed over the iterations, from new drafts of most elements."""
    std_noise, range_noise, density_noise = boxes.new_empty(3, len(boxes), 1, 1).uniform_()
    std = torch.where(std_noise < 0.7, 0.01, 0.0004 * 100**range_noise)
    drafts = to_xywh(boxes) + std * torch.randn_like(boxes)
    drafts = torch.cat([drafts[..., :2], drafts[..., 2:].clamp(min=0)], -1)
    drafts = drafts.masked_fill(torch.rand_like(boxes[..., :1]) > 20 * density_noise, math.nan)
    inputs = RefinerInputs.from_conditioning(batch._replace(drafts=drafts))
    estimate, losses = inputs.boxes, []
    for _ in range(ITERATION_COUNT):
        estimate = refiner.forward(inputs, estimate.detach())
        absolute_error = (to_edges(estimate) - boxes).abs().sum(-1)
        losses.append(compute_iou_loss(estimate, boxes) + _ABSOLUTE_ERROR_WEIGHT * absolute_error)
    return torch.stack(losses).sum(0) * inputs.mask


def compute_nll_loss(network: EncoderDecoder, batch: ConditioningBatch, boxes: Tensor) -> Tensor:
    """[B, N, 5] the negative log-likelihood of each element's selection and of its four edges.

    It is zero for padding and for pinned values.
    """
    slots, (batch_size, element_count) = network.encode(batch), batch.labels.shape
    steps = torch.arange(element_count, device=boxes.device).unsqueeze(1)
    age = steps - torch.arange(element_count + 1, device=boxes.device)  # [N, M], < 0 until placed
    pending = ((age < 0) & slots.mask.unsqueeze(1)).float()
    slot_boxes = torch.cat([network.canvas_box.expand(batch_size, 1, 4), boxes], 1)
    box_features = network.box_fourier.forward(slot_boxes)

    # Steps attend to a slot's encoder output until it is placed, and then to the following step.
    split_sizes = [network.architecture.heads] * 2 + [LINK_DIM]
    pending_bias, placed_bias, links = slots.pairs[:, 1:].split_with_sizes(split_sizes, -1)
    pending_bias = pending_bias.masked_fill((age >= 0).unsqueeze(-1), MASKED_LOGIT)
    placed_bias = placed_bias.masked_fill((age < 0).unsqueeze(-1), MASKED_LOGIT)[:, :, :-1]
    bias = torch.cat([pending_bias, placed_bias], 2).permute(0, 3, 1, 2)
    hidden = network.decode(
        slots.current_tokens[:, 1:] + slots.previous_tokens[:, :-1],
        box_features[:, :-1],
        pending @ slots.summaries,
        torch.stack([steps.mT.expand(batch_size, -1), pending.sum(-1)], -1),
        [build_attention(bias, prefix_kv) for prefix_kv in slots.key_values.unbind(2)],
    )
    slot_hidden = torch.cat([slots.hidden[:, :1], hidden], 1)
    queries, keys = network.compute_query_key(slot_hidden, box_features)
    pointer_logits = slots.pointer.compute_logits(queries[:, :-1], pending)
    log_probs = [pointer_logits.log_softmax(-1).diagonal(1, 1, 2)]

    def force_edge(edge: int, candidates: Candidates) -> Tensor:
        target = boxes[..., edge, None]
        log_probs.append(network.box_head.edge_heads[edge].compute_log_prob(candidates, target))
        return target

    preceding = torch.cat([slot_boxes[:, :1], slot_boxes[:, :-1]], 1)
    recency = (RECENCY_DECAY ** age.clamp(min=0) * (age >= 0)).expand(batch_size, -1, -1)
    keys = keys.unsqueeze(1).expand(-1, element_count, -1, -1)
    sources = CopySources(slot_boxes.unsqueeze(1), preceding.unsqueeze(1), keys, links, recency)
    sizes, drafts, previous = slots.sizes[:, 1:], slots.drafts[:, 1:], slot_boxes[:, :-1]
    network.box_head.forward(hidden, sources, previous, sizes, drafts, slots.aspect, force_edge)
    is_free, mask = find_free_edges(batch.pins), batch.mask.unsqueeze(-1)
    return torch.where(torch.cat([mask, mask & is_free], -1), -torch.stack(log_probs, -1), 0)
