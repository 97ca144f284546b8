"""Example calls of every exported function in every variant, recorded from the engines."""

from collections.abc import Iterator
from itertools import product
from typing import Any, NamedTuple
from unittest.mock import patch

import attrs

import sdk
from layout_sdk_engines.autoregressive import engine as autoregressive
from layout_sdk_engines.base import Engine
from layout_sdk_engines.diffusion import engine as diffusion
from layout_sdk_engines.runtime.dispatch import ExportedFunction
from layout_sdk_engines.training.registry import ENGINE_TYPES
from layout_sdk_engines.training.worker import SMALL_ARCHITECTURES
from sdk.config import BUNDLED_MODELS


class Call(NamedTuple):
    function: ExportedFunction[Any, Any]
    arguments: tuple[Any, ...]


class _Sizes(NamedTuple):
    element_count: int
    batch_size: int
    beam_count: int
    label_count: int
    width: int


def _build_engines(sizes: _Sizes) -> Iterator[Engine[Any, Any]]:
    """Engines with random weights, for the layer counts of the bundled models and `sdk.train`."""
    config = sdk.Config(
        device="cpu",
        autoregressive=sdk.AutoregressiveOptions(branches=sizes.beam_count, backtracking=False),
        diffusion=sdk.DiffusionOptions(steps=2, candidates=sizes.beam_count),
    )
    model = sdk.ModelInfo(tuple(f"label{index}" for index in range(sizes.label_count)))
    for name, load in (("autoregressive", autoregressive.load), ("diffusion", diffusion.load)):
        bundled = [load(attrs.evolve(config, model=m)) for m in BUNDLED_MODELS]
        kind = ENGINE_TYPES[name]
        architectures = [engine.network.architecture for engine in bundled]
        architectures += [kind.architecture(), kind.architecture(**SMALL_ARCHITECTURES[name])]
        widths = {"width": sizes.width, "head_width": sizes.width + 7, "dropout": 0}
        widths = {key: widths[key] for key in widths.keys() & attrs.fields_dict(kind.architecture)}
        for architecture in dict.fromkeys(attrs.evolve(a, **widths) for a in architectures):
            network = kind.network(sizes.label_count, architecture).eval().requires_grad_(False)
            yield type(bundled[0])(network, model, bundled[0].options)


def _build_specs(element_count: int) -> Iterator[sdk.LayoutSpec]:
    ids = [f"e{index}" for index in range(element_count)]
    linear = [
        sdk.Above("e0", "e1"),
        sdk.SameSize(dimension="width", elements=ids[:-2]),
        sdk.Distribute(axis="vertical", elements=ids[2 : element_count // 2 + 2]),
    ]
    areas = [sdk.Smaller("e0", id_) for id_ in ids[2:]]
    triangle = sdk.KeepOut([(0, 0), (90, 10), (10, 90)], elements=ids[:1])
    clauses = (
        [sdk.NoOverlap(4), triangle] if element_count % 2 else [sdk.ReadingOrder(elements=ids)]
    )
    for draft, constraints in (
        *product([sdk.Box(21, 40, 200, 60)], ([], linear + areas, linear + areas + clauses)),
        *product([None], ([], linear, linear + clauses)),
    ):
        elements = [sdk.ElementSpec(id_, "label0", draft=draft) for id_ in ids]
        yield sdk.LayoutSpec(sdk.Canvas(400, 800), elements, constraints)


def _record_calls(sizes: _Sizes) -> dict[str, Call]:
    calls: dict[str, Call] = {}

    def record_call(function: ExportedFunction[Any, Any], arguments: tuple[Any, ...]) -> None:
        calls.setdefault(function.get_graph_name(arguments), Call(function, arguments))

    with patch.object(ExportedFunction, "find_session", record_call):
        for engine in _build_engines(sizes):
            for spec in _build_specs(sizes.element_count):
                engine.propose([sdk.Problem(spec)] * sizes.batch_size, range(sizes.batch_size))
    return calls


def record_examples() -> dict[str, tuple[Call, Call]]:
    """For each graph name, a small and a large call that differ in every dynamic dimension."""
    small, large = _record_calls(_Sizes(4, 2, 3, 3, 44)), _record_calls(_Sizes(9, 7, 5, 13, 76))
    return {name: (small[name], large[name]) for name in large}
