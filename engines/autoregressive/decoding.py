"""Decoding a batch of beams on the network's device, with a KV cache.

The result is a deterministic function of the noise. Backtracking therefore decodes again with the
same noise up to some step, and nothing here synchronizes with the host.

P problems, B = P K beams, N steps, M = N + 1 slots with the canvas first, H heads, D width.
"""

from collections.abc import Callable, Iterator, Sequence
from functools import partial, reduce
from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn import functional

from sdk.lowering.primitives import START
from sdk.pipeline.scheduler import run_in_batches

from ..conditioning import ConditioningBatch
from ..runtime.dispatch import export_variants
from ..runtime.pytree import tree_map
from ..runtime.scan import run_scan
from ..sampling import sample_categorical
from .beams import Placements
from .bounds import TOLERANCE
from .constraints import UNBOUNDED, ConstraintTensors
from .edges import EdgeSampler
from .heads import KEY_DIM, LINK_DIM, CopySources
from .kv_cache import KVCache, split_key_values
from .logits_processor import SamplingParams
from .model import RECENCY_DECAY, EncoderDecoder, PointerInputs

SAMPLES_PER_STEP = 5  # the element, then its four edges
_ORDER_PENALTY = 30.0
_RESAMPLING_INTERVAL = 5  # in steps


class EncoderOutputs(NamedTuple):
    """`SlotEncodings` for each beam. A row is an index among the slots of all beams."""

    row_offsets: Tensor  # [B]
    beam_indices: Tensor  # [B, H, 1] into the KV cache
    head_indices: Tensor
    current_tokens: Tensor  # [B M, D]
    previous_tokens: Tensor
    attention_biases: Tensor  # [B M, 2 H, 1, M]
    links: Tensor  # [B M, M, LINK_DIM]
    sizes: Tensor  # [B M, 2]
    drafts: Tensor  # [B M, 4]
    summaries: Tensor
    aspect: Tensor  # [B, 1]
    pointer: PointerInputs
    zeros: Tensor  # [B, 1]
    ones: Tensor


class DecoderState(NamedTuple):
    slot: Tensor  # [B, 1] of the previous box
    token: Tensor  # [B, D] its term of the next input token
    box: Tensor  # [B, 4]
    box_features: Tensor
    pointer_query: Tensor
    placed_count: Tensor  # [B, 1]
    history: Tensor  # [B, M, 8 + KEY_DIM] each slot's box, the box before it, and its copy key
    recency: Tensor  # [B, M]
    pending: Tensor  # [B, M] 1 for an unplaced element
    kv_cache: tuple[Tensor, ...]  # see `split_key_values`


class _Carry(NamedTuple):
    state: DecoderState
    bounds: Tensor
    placements: Placements


_Prefill = tuple[EncoderOutputs, DecoderState, Placements]
_Constants = tuple[EncoderOutputs, ConstraintTensors, SamplingParams]


def decode_beams(
    network: EncoderDecoder,
    prefill: _Prefill,
    constraints: ConstraintTensors,  # like `prefill`, for the beams of one shard
    order_penalty: Tensor | None,
    params: SamplingParams,
    noise_shards: Sequence[Tensor],  # uniform [P, K, N, SAMPLES_PER_STEP], split along K
    select_parents: Callable[[Placements], Tensor] | None,
) -> Placements:
    encoded, state, placements = prefill
    if order_penalty is not None:
        precedence = encoded.pointer.precedence.sub(order_penalty, alpha=_ORDER_PENALTY)
        encoded = encoded._replace(pointer=encoded.pointer._replace(precedence=precedence))
    constants, carry = (encoded, constraints, params), _Carry(state, constraints.bounds, placements)
    (problem_count, beam_count, step_count, _), count = noise_shards[0].shape, len(noise_shards)
    reorder_at = {}
    if select_parents:
        steps = range(_RESAMPLING_INTERVAL, step_count, _RESAMPLING_INTERVAL)
        reorder_at = dict.fromkeys(steps, lambda carry: select_parents(carry.placements))

    def decode_shards(indices: Sequence[int]) -> Iterator[list[Tensor]]:
        for noise in (noise_shards[index].flatten(0, 1) for index in indices):
            final = run_scan(decode_step, network, constants, carry, noise, reorder_at).placements
            yield [field.view(problem_count, beam_count, step_count + 1, -1) for field in final]

    shards = run_in_batches(decode_shards, [step_count] * count, count, min_batch_size=1)
    return Placements(*(torch.cat(field, 1) for field in zip(*shards, strict=True)))


@export_variants(lambda network, *_: network.encoder_variant)
def prefill_cache(
    network: EncoderDecoder, conditioning: ConditioningBatch, problem_indices: Tensor
) -> _Prefill:
    """Runs the encoder, and builds the initial state of each beam in `problem_indices` [B]."""
    slots, head_count = network.encode(conditioning), network.architecture.heads
    cache = split_key_values(slots.key_values, len(network.decoder))
    slots, cache = tree_map(lambda tensor: tensor.index_select(0, problem_indices), (slots, cache))
    beam_count, slot_count = slots.mask.shape
    biases, links = slots.pairs.flatten(0, 1).split_with_sizes([2 * head_count, LINK_DIM], -1)
    beams, heads = (torch.arange(n, device=links.device) for n in (beam_count, head_count))
    zeros = torch.zeros_like(slots.aspect[:, 0])
    encoded = EncoderOutputs(
        beams * slot_count,
        beams[:, None, None].repeat(1, head_count, 1),
        heads[:, None].repeat(beam_count, 1, 1),
        slots.current_tokens.flatten(0, 1),
        slots.previous_tokens.flatten(0, 1),
        biases.mT.unsqueeze(2),
        links,
        slots.sizes.flatten(0, 1),
        slots.drafts.flatten(0, 1),
        slots.summaries,
        slots.aspect[:, 0],
        slots.pointer,
        zeros,
        zeros + 1,
    )
    pending, box = slots.mask.float(), network.canvas_box.expand(beam_count, 4)
    slot, hidden = torch.zeros_like(problem_indices).unsqueeze(1), slots.hidden[:, 0]
    history = pending.new_zeros(beam_count, slot_count, 8 + KEY_DIM)
    recency, count = torch.zeros_like(pending), zeros - 1
    state = DecoderState(slot, hidden, box, hidden, hidden, count, history, recency, pending, cache)
    empty = zeros.new_zeros(beam_count * slot_count, 4)
    dtype = torch.float32 if zeros.is_mps else torch.float64
    status = functional.pad(empty[:, :1] - 1, (0, 1))
    placements = Placements(empty.to(dtype), empty + 1, status)
    state = _advance_state(network, encoded, state, slot, encoded.row_offsets, box, hidden)
    return encoded, state, placements


def _get_step_variant(network: EncoderDecoder, constants: _Constants, *_: object) -> str:
    head_count, layer_count = network.architecture.heads, len(network.decoder)
    return f"{head_count}-heads-{layer_count}-layers-{constants[1].variant}"


@export_variants(_get_step_variant)
def decode_step(
    network: EncoderDecoder, constants: _Constants, carry: _Carry, noise: Tensor
) -> _Carry:
    (encoded, constraints, params), (state, bounds, placements) = constants, carry
    slot_noise, *box_noise = noise.chunk(SAMPLES_PER_STEP, 1)
    pending_count, step = state.pending.sum(1, keepdim=True), state.placed_count
    slot = _sample_slot(encoded.pointer, carry, params, slot_noise)
    slot = torch.where(pending_count > 0, slot, step.long() + 1)  # finished beams fill the padding
    row = encoded.row_offsets + slot.squeeze(1)
    pending_bias, placed_bias = encoded.attention_biases.index_select(0, row).chunk(2, 1)
    bias = torch.where(state.recency[:, None, None] > 0, placed_bias, pending_bias)
    slot_indices = state.slot.unsqueeze(2).expand_as(encoded.head_indices)
    cache = KVCache(state.kv_cache, (encoded.beam_indices, encoded.head_indices, slot_indices))
    hidden = network.decode(
        encoded.current_tokens.index_select(0, row) + state.token,
        state.box_features,
        (state.pending.unsqueeze(1) @ encoded.summaries).squeeze(1),
        torch.cat([step, pending_count], 1),
        [partial(cache.attend, layer, bias) for layer in range(len(network.decoder))],
    )

    boxes, preceding, keys = state.history.split_with_sizes([4, 4, KEY_DIM], -1)
    sources = CopySources(boxes, preceding, keys, encoded.links.index_select(0, row), state.recency)
    drafts = encoded.drafts.index_select(0, row)
    edges = EdgeSampler(constraints, bounds, slot, row, boxes, state.box, drafts, params, box_noise)
    sizes = encoded.sizes.index_select(0, row)
    box = network.box_head.forward(
        hidden, sources, state.box, sizes, drafts, encoded.aspect, edges.select_edge
    )
    failed = reduce(torch.logical_or, edges.dead_ends).float() if edges.dead_ends else encoded.zeros
    state = state._replace(kv_cache=tuple(cache.tensors))
    state = _advance_state(network, encoded, state, slot, row, box, hidden)
    updates = zip(placements, (edges.values, edges.kept_mass, [step, failed]), strict=True)
    placements = Placements(*(old.index_put((row,), torch.cat(new, 1)) for old, new in updates))
    return _Carry(state, edges.bounds, placements)


def _sample_slot(
    pointer: PointerInputs, carry: _Carry, params: SamplingParams, noise: Tensor
) -> Tensor:
    state, bounds, _ = carry
    queries, pending = state.pointer_query.unsqueeze(1), state.pending.unsqueeze(1)
    logits = pointer.compute_logits(queries, pending).squeeze(1)
    # An element is deferred while its minimum top exceeds the maximum top of a pending element.
    max_tops, negated_min_tops = (bounds.flatten(1, 3)[:, 8 + sign + START] for sign in (0, 4))
    limit = torch.where(state.pending > 0, max_tops, UNBOUNDED).amin(1, keepdim=True)
    logits = logits - _ORDER_PENALTY * (limit + negated_min_tops < -TOLERANCE).float()
    return sample_categorical((logits * params.inverse_temperature).softmax(-1), noise)


def _advance_state(
    network: EncoderDecoder,
    encoded: EncoderOutputs,
    state: DecoderState,
    slot: Tensor,
    row: Tensor,
    box: Tensor,
    hidden: Tensor,
) -> DecoderState:
    box_features = network.box_fourier.forward(box)
    query, key = network.compute_query_key(hidden, box_features)
    history = state.history.flatten(0, 1).index_put((row,), torch.cat([box, state.box, key], -1))
    return DecoderState(
        slot,
        encoded.previous_tokens.index_select(0, row),
        box,
        box_features,
        query,
        state.placed_count + 1,
        history.view_as(state.history),
        (state.recency * RECENCY_DECAY).scatter(1, slot, encoded.ones),
        state.pending.scatter(1, slot, encoded.zeros),
        state.kv_cache,
    )
