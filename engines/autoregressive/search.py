"""Beam search with backtracking: decodes several beams for each of P problems, with N slots."""

from collections.abc import Callable, Sequence
from enum import Enum, auto
from functools import partial
from typing import NamedTuple

import numpy as np
import torch
from torch.nn import functional

from sdk import AutoregressiveOptions
from sdk.domain.geometry import Array
from sdk.lowering.primitives import MEASURE_COUNT
from sdk.lowering.table import ConstraintTable

from ..conditioning import ConditioningBatch, ConditioningFeatures, to_device
from ..runtime.dispatch import has_graphs
from ..sampling import sample_uniform
from ..scoring import ScoringInputs, select_peers
from .beams import BeamScores, score_beams, select_parent_beams
from .bounds import compute_reserved_sizes, initialize_bounds
from .constraints import ConstraintTensors
from .decoding import SAMPLES_PER_STEP, decode_beams, prefill_cache
from .logits_processor import SamplingParams
from .model import EncoderDecoder

_MIN_COST = 1.0  # all beams below this cost count as equally good
_RETRY_COST = 30.0  # the solver repairs smaller defects in a fraction of a retry's time
_MIN_SHARDED_SLOTS = 160  # elements over all beams; at this size, sharding adds almost no work
_MIN_RESAMPLED_ELEMENTS = 25  # with this many, and a constraint for each, every beam has defects


class SearchRequest(NamedTuple):
    features: ConditioningFeatures
    tables: dict[int, ConstraintTable]  # as in `ProblemBatch`
    canvas_size: Array  # [P, 2]
    may_nest: Array  # [P, N, N]
    is_tidy: bool  # whether collisions are defects

    def select_problems(self, indices: Array) -> "SearchRequest":
        rows = enumerate(indices.tolist())
        tables = {row: self.tables[index] for row, index in rows if index in self.tables}
        arrays = self.canvas_size[indices], self.may_nest[indices]
        return SearchRequest(self.features.select_rows(indices), tables, *arrays, self.is_tidy)


class Beam(NamedTuple):
    """The best beam of one problem, or with a leading axis those of several."""

    cost: Array  # []
    noise: Array  # [N, SAMPLES_PER_STEP]
    boxes: Array  # [N, 4] left, right, top, bottom, in steps
    steps: Array  # this and the following fields are as in `BeamScores`
    dead_ends: Array
    kept_mass: Array
    colliding: Array

    def find_defects(self, options: AutoregressiveOptions) -> Array:
        """[N] whether the box collides with an earlier one, or `kept_mass` is below `threshold`."""
        collides = (self.colliding & (self.steps[..., None] > self.steps[..., None, :])).any(-1)
        threshold = options.threshold * options.probability_pruning
        return np.asarray(collides | (self.kept_mass < threshold))


class _Strategy(Enum):
    CONSENSUS = auto()  # the beam with the best consensus score wins, unless it has defects
    BACKTRACK = auto()  # beams share a prefix with an earlier beam, so consensus is ignored
    RESAMPLE = auto()  # like CONSENSUS, but better beams replace worse ones during decoding


class _Attempts(NamedTuple):
    """A attempts, which are decoded together. A problem may have several."""

    problem_indices: Array  # [A]
    noise: Array  # [A, beams, N, SAMPLES_PER_STEP]
    reserves_sizes: Array  # [A] for the unplaced elements
    strategy: _Strategy


def start_search(
    network: EncoderDecoder,
    request: SearchRequest,
    rngs: Sequence[np.random.Generator],
    options: AutoregressiveOptions,
) -> Callable[[], Beam]:
    """Queues the first attempt of each problem on the device. The returned function waits for it,
    backtracks, and gives the best beams."""
    lengths, slot_count = request.features.mask.sum(1).tolist(), request.features.mask.shape[1]
    plans: dict[tuple[int, _Strategy], list[int]] = {}
    for index, table in request.tables.items():
        plans.setdefault(_plan_search(table, options), []).append(index)
    if unconstrained := [index for index in range(len(rngs)) if index not in request.tables]:
        plans.setdefault((options.branches, _Strategy.CONSENSUS), []).extend(unconstrained)
    started, may_backtrack = [], np.ones(len(rngs), bool)
    for (beam_count, strategy), indices in plans.items():
        noise = np.ones((len(indices), beam_count, slot_count, SAMPLES_PER_STEP), np.float32)
        for row, index in enumerate(indices):
            shape = beam_count, lengths[index], SAMPLES_PER_STEP
            noise[row, :, : lengths[index]] = sample_uniform(rngs[index], *shape)
        attempts = _Attempts(np.array(indices), noise, np.ones(len(indices), bool), strategy)
        started.append((attempts, _decode_attempts(network, request, attempts, options)))
        may_backtrack[indices] = strategy is not _Strategy.RESAMPLE

    def finish_search() -> Beam:
        order = np.concatenate([attempts.problem_indices for attempts, _ in started]).argsort()
        fields = zip(*(_select_best_beams(*pair) for pair in started), strict=True)
        best = Beam(*(np.concatenate(field)[order] for field in fields))
        for retry in range(options.max_backtracks * options.backtracking):
            is_failed = best.dead_ends.any(1)
            if retry == 0:  # Every solution of some specs has defects, so they cause one retry.
                is_failed |= (best.cost > _RETRY_COST) & best.find_defects(options).any(1)
            if not (failed := np.flatnonzero(is_failed & may_backtrack)).size:
                break
            _backtrack(network, request, rngs, options, best, failed)
        return best

    return finish_search


def _plan_search(table: ConstraintTable, options: AutoregressiveOptions) -> tuple[int, _Strategy]:
    """The beam count and the strategy of the first attempt."""
    constraint_count = table.inequality_count + len(table.areas)
    is_hard = constraint_count >= table.element_count >= _MIN_RESAMPLED_ELEMENTS
    if is_hard and options.backtracking and options.branches > 1:
        return 2 * options.branches, _Strategy.RESAMPLE  # two beam groups, one for each shard
    # Clauses make dead ends likely, and more beams cost far less than another attempt.
    return options.branches * (2 if len(table.clauses) else 1), _Strategy.CONSENSUS


def _decode_attempts(
    network: EncoderDecoder,
    request: SearchRequest,
    attempts: _Attempts,
    options: AutoregressiveOptions,
) -> BeamScores:
    (attempt_count, beam_count, *_), device = attempts.noise.shape, network.device
    # The beams of one large problem are sharded over two threads, with identical results.
    is_single = len(request.canvas_size) == 1
    may_use_threads = is_single and has_graphs(network) and torch.get_num_threads() > 1
    is_large = attempts.noise.size >= _MIN_SHARDED_SLOTS * SAMPLES_PER_STEP
    shard_count = 2 if may_use_threads and is_large and beam_count % 2 == 0 else 1
    features, tables, canvas, may_nest, is_tidy = request.select_problems(attempts.problem_indices)
    # A copy to a GPU waits for the queued work, so all copies come first.
    batch = ConditioningBatch.from_features(features, device)
    constraints = ConstraintTensors.from_tables(tables, features.mask, canvas, device)
    problem_indices = to_device(np.arange(attempt_count).repeat(beam_count // shard_count), device)
    is_reserved, noise = (to_device(x, device) for x in (attempts.reserves_sizes, attempts.noise))
    inputs, select_parents = ScoringInputs.from_conditioning(batch, may_nest, is_tidy), None
    params, peers = SamplingParams.from_options(options, device), select_peers(beam_count, device)
    if attempts.strategy is _Strategy.RESAMPLE:
        groups = to_device(np.arange(len(problem_indices)).reshape(-1, options.branches), device)
        select_parents = partial(select_parent_beams, inputs, constraints.canvas_size, groups)
    quantiles = functional.embedding(batch.labels, network.size_quantiles)
    sizes = compute_reserved_sizes(quantiles, batch.drafts, is_reserved)
    initial = initialize_bounds(constraints, sizes)
    encoded, state, placements = prefill_cache(network, batch, problem_indices)
    if np.isnan(features.drafts).all():
        encoded = encoded._replace(drafts=None)
    placements = decode_beams(
        network,
        (encoded, state, placements),
        *initial.expand_to_beams(problem_indices),
        params,
        noise.chunk(shard_count, 1),
        select_parents,
    )
    return score_beams(inputs, placements, constraints.canvas_size, initial.conflict, peers)


def _select_best_beams(attempts: _Attempts, scores: BeamScores) -> Beam:
    costs, consensus, *fields = (tensor.numpy(force=True) for tensor in scores)
    costs = costs.clip(_MIN_COST)
    best = (costs - consensus * (attempts.strategy is not _Strategy.BACKTRACK)).argmin(1)
    return Beam(*(field[np.arange(len(best)), best] for field in (costs, attempts.noise, *fields)))


def _backtrack(
    network: EncoderDecoder,
    request: SearchRequest,
    rngs: Sequence[np.random.Generator],
    options: AutoregressiveOptions,
    best: Beam,
    failed: Array,
) -> None:
    """Makes two attempts for each problem index in `failed`, and updates `best` in place."""
    noise = np.ones((len(failed), 2 * options.branches, *best.noise.shape[1:]), np.float32)
    for row, index in zip(noise, failed.tolist(), strict=True):
        beam, length = Beam(*(field[index] for field in best)), request.features.mask[index].sum()
        table, shape = request.tables.get(index), (len(row), length, SAMPLES_PER_STEP)
        row[:, :length] = sample_uniform(rngs[index], *shape)
        _replay_prefixes(row, beam, table, rngs[index], options)
    halves = np.concatenate([noise[:, ::2], noise[:, 1::2]])
    # The reserved sizes may have caused a dead end, so half of the beams omit them.
    reserves_sizes = np.concatenate([np.ones(len(failed), bool), ~best.dead_ends[failed].any(1)])
    attempts = _Attempts(np.tile(failed, 2), halves, reserves_sizes, _Strategy.BACKTRACK)
    beams = _select_best_beams(attempts, _decode_attempts(network, request, attempts, options))
    for rows in np.arange(len(halves)).reshape(2, -1):
        is_better = beams.cost[rows] < best.cost[failed]
        for field, values in zip(best, beams, strict=True):
            field[failed[is_better]] = values[rows[is_better]]


def _replay_prefixes(
    noise: Array,
    beam: Beam,
    table: ConstraintTable | None,
    rng: np.random.Generator,
    options: AutoregressiveOptions,
) -> None:
    """Makes each row of `noise` replay `beam` up to a restart step. As in the paper, that is a
    random earlier step, or that of an element that shares a constraint with the first failure."""
    order = beam.steps.argsort()
    failures = beam.dead_ends if beam.dead_ends.any() else beam.find_defects(options)
    failed_step = int(failures[order].argmax())
    element = int(order[failed_step])
    related = _find_related_elements(element, table) if table else {element}
    related_steps = [step for step in range(failed_step + 1) if order[step] in related]
    for k, beam_noise in enumerate(noise):
        restart_step = rng.integers(failed_step + 1) if k % 2 else rng.choice(related_steps)
        beam_noise[:restart_step] = beam.noise[:restart_step]


def _find_related_elements(element: int, table: ConstraintTable) -> set[int]:
    related = {element}.union(*((a, b) for _, (a, b, _) in table.areas if element in (a, b)))
    for rows in (table.rows, table.options):
        elements = np.where(rows.coefficients != 0, rows.measures // MEASURE_COUNT, -1)
        related.update(elements[(elements == element).any(1)].ravel().tolist())
    return related
