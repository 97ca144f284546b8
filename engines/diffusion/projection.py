"""Projecting estimated boxes onto the feasible set of the constraints.

A round linearizes the constraints at the current boxes: each clause becomes its nearest option, and
each area ratio its tangent. Accelerated dual ascent then finds the minimum-norm update. The
iteration count is fixed, so nothing synchronizes with the host; the solver removes what remains.

B layouts, M slots, R rows, T terms. A box has two spans, each with two variables: shift and growth.
"""

from collections.abc import Callable
from typing import NamedTuple

import torch
from torch import Tensor

from sdk.lowering.primitives import SPAN_COEFFICIENTS

from ..nn.layers import ConstantTensor
from ..runtime.dispatch import ExportedFunction, export_variants
from .constraints import AreaRatios, ConstraintTensors, RowTensors
from .model import FREE_STD

_SHIFT_SCALE = 0.1  # for a box of this size, resizing costs as much as moving
_MIN_GROWTH_SCALE = 0.01
_MAX_ACTIVE_SLACK = 0.04  # rows with more slack are inactive for the round
_MAX_ROWS = 1024
_MAX_AREA_MARGIN = 0.07
_SPAN_TO_MEASURES = ConstantTensor([*zip(*SPAN_COEFFICIENTS, strict=True)])


class _LinearizedRows(NamedTuple):
    measures: Tensor  # [B, R, T]
    coefficients: Tensor
    residuals: Tensor  # [B, R]


class Projection:
    def __init__(self, constraints: ConstraintTensors, variances: Tensor) -> None:
        """`variances` [B, M, 4] is the prior's. Pins do not move, and drafts move less."""
        self.constraints, self.mobility = constraints, _to_spans(variances / FREE_STD**2) ** 0.25

    def project_coarse(self, xywh: Tensor) -> Tensor:
        return self._run_rounds(xywh, 1, _project_coarse)

    def project_fine(self, xywh: Tensor) -> Tensor:
        return self._run_rounds(xywh, 5, _project_fine)

    def compute_violation(self, xywh: Tensor) -> Tensor:
        """[B] the sum of the residuals beyond one step, in fractions of the canvas."""
        residuals = _linearize_constraints(self.constraints, xywh).residuals
        return (residuals - self.constraints.step_sizes.amax(1, keepdim=True)).clamp(min=0).sum(1)

    def _run_rounds(self, xywh: Tensor, round_count: int, project: Callable[..., Tensor]) -> Tensor:
        for _ in range(round_count):
            rows = _linearize_constraints(self.constraints, xywh)
            if xywh.is_cpu and rows.residuals.numpy().max() <= 1e-5:  # needs no synchronization
                break
            if rows.residuals.shape[1] > _MAX_ROWS:
                residuals, worst = rows.residuals.topk(_MAX_ROWS)
                measures, terms = (field.take_along_dim(worst[..., None], 1) for field in rows[:2])
                rows = _LinearizedRows(measures, terms, residuals)
            xywh = project(xywh, self.mobility, rows)
        return xywh


@ExportedFunction
def _project_coarse(xywh: Tensor, mobility: Tensor, rows: _LinearizedRows) -> Tensor:
    return _project_rows(xywh, mobility, rows, iterations=8)


@ExportedFunction
def _project_fine(xywh: Tensor, mobility: Tensor, rows: _LinearizedRows) -> Tensor:
    return _project_rows(xywh, mobility, rows, iterations=24)


def _project_rows(xywh: Tensor, mobility: Tensor, rows: _LinearizedRows, iterations: int) -> Tensor:
    basis = _build_basis(_to_spans(xywh)[..., 1], mobility)
    gradients = (basis @ _SPAN_TO_MEASURES.to(basis)).mT.flatten(1, 2)  # [B, 8 M, 2] by measure
    terms = gradients.gather(1, rows.measures.flatten(1).unsqueeze(-1).expand(-1, -1, 2))
    terms = terms.view(*rows.measures.shape, 2) * rows.coefficients.unsqueeze(-1)
    columns = (rows.measures // 4 * 2).unsqueeze(-1) + torch.arange(2, device=xywh.device)
    jacobian = terms.new_zeros(*rows.residuals.shape, 2 * mobility.shape[1])
    for term, column in zip(terms.unbind(2), columns.unbind(2), strict=True):
        # One term at a time, so that the order of summation is deterministic on a GPU.
        jacobian = jacobian.scatter_add(2, column, term)
    solution = _solve_min_norm(jacobian, rows.residuals, iterations)
    update = (torch.unflatten(solution, 1, (-1, 2, 1)) * basis).sum(2)
    return xywh + torch.unflatten(update, 1, (-1, 2)).mT.flatten(2)


def _build_basis(sizes: Tensor, mobility: Tensor) -> Tensor:
    """[B, 2 M, 2 variables, 2] the change in a span's start and size per unit of each variable."""
    shift = _SHIFT_SCALE * mobility[..., 0]
    growth = sizes.clamp(min=_MIN_GROWTH_SCALE) * mobility[..., 1]
    recentering = -0.5 * growth * (shift > 0)
    return torch.unflatten(torch.stack([shift, 0 * shift, recentering, growth], -1), -1, (2, 2))


@export_variants(lambda constraints, _: constraints.variant)
def _linearize_constraints(constraints: ConstraintTensors, xywh: Tensor) -> _LinearizedRows:
    rows, clauses, areas, step_sizes = constraints
    measures = (_to_spans(xywh) @ _SPAN_TO_MEASURES.to(xywh)).flatten(1)
    blocks = [_LinearizedRows(rows.measures, rows.coefficients, rows.compute_residuals(measures))]
    if clauses is not None:
        blocks.append(_select_nearest_options(clauses, measures))
    if areas is not None:
        blocks.append(_linearize_areas(areas, step_sizes, measures))
    return _LinearizedRows(*(torch.cat(field, 1) for field in zip(*blocks, strict=True)))


def _linearize_areas(areas: AreaRatios, step_sizes: Tensor, measures: Tensor) -> _LinearizedRows:
    step_sizes = step_sizes.repeat(1, 2).unsqueeze(1)
    sizes = measures.gather(1, areas.sizes.flatten(1)).view_as(areas.signs).maximum(step_sizes)
    margin = (0.7 * step_sizes / sizes).sum(-1).clamp(max=_MAX_AREA_MARGIN)
    residuals = (sizes.log() * areas.signs).sum(-1) - areas.max_log_ratios + margin
    # A tangent is accurate only locally, so a round at most halves the ratio.
    coefficients = _SHIFT_SCALE * areas.signs / sizes
    return _LinearizedRows(areas.sizes, coefficients, _SHIFT_SCALE * residuals.clamp(max=1))


def _to_spans(xywh: Tensor) -> Tensor:
    """[B, M, 4] -> [B, 2 M, 2]: each box's horizontal start and size, then its vertical ones."""
    return torch.unflatten(xywh, -1, (2, 2)).mT.flatten(1, 2)


def _select_nearest_options(clauses: RowTensors, measures: Tensor) -> _LinearizedRows:
    padding = (clauses.coefficients[..., 0] == 0) & (clauses.coefficients[..., :1, 0] != 0)
    residuals, option = clauses.compute_residuals(measures).masked_fill(padding, torch.inf).min(-1)
    index = option[..., None, None].expand(-1, -1, 1, clauses.measures.shape[-1])
    terms, coefficients = (field.gather(2, index).squeeze(2) for field in clauses[:2])
    return _LinearizedRows(terms, coefficients, residuals)


def _solve_min_norm(jacobian: Tensor, residuals: Tensor, iterations: int) -> Tensor:
    """The minimum-norm u [B, V] with residuals [B, R] + jacobian [B, R, V] @ u <= 0, by FISTA."""
    norms = jacobian.square().sum(-1, keepdim=True).sqrt()
    is_active = (residuals.unsqueeze(-1) > -_MAX_ACTIVE_SLACK) & (norms > 1e-6)
    scale = is_active.float() / norms.clamp(min=1e-6)
    jacobian, residuals = jacobian * scale, residuals.unsqueeze(-1) * scale
    # Rows that share a variable divide its step size among them.
    magnitudes = jacobian.abs()
    rates = (magnitudes @ magnitudes.sum(1).unsqueeze(-1)).clamp(min=1).reciprocal()
    bias, to_dual, to_primal = (rates * residuals).mT, (rates * jacobian).mT, -jacobian
    duals = lookahead = bias.relu()
    for iteration in range(1, iterations):
        updated = (lookahead + bias + lookahead @ to_primal @ to_dual).relu()
        duals, lookahead = updated, updated + iteration / (iteration + 3) * (updated - duals)
    return (duals @ to_primal).squeeze(1)
