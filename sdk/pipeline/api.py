"""The public functions that run an engine."""

import copy
import secrets
from collections import abc
from collections.abc import Iterable, Iterator
from contextlib import closing
from itertools import batched, islice
from numbers import Integral
from typing import Literal, overload

import attrs
import numpy as np

from ..config import Config
from ..domain.constraints import Above, NoOverlap, SameSize
from ..domain.field_types import Number
from ..domain.geometry import Canvas
from ..domain.layout import Layout
from ..domain.messages import format_repr
from ..domain.spec import ElementSpec, LayoutSpec
from ..domain.value import Nested, validate_argument
from ..errors import LayoutError, SpecError
from ..lowering.problem import Problem
from ..protocol import Generator, ModelInfo, StructureGenerator
from ..solver.deadline import Deadline
from ..solver.errors import InfeasibleError
from ..validation.validator import Rules, resolve_rules
from .drafting import DraftingEngine
from .ranking import select_distinct, select_diverse
from .refinement import build_draft_spec, restore_content
from .registry import describe_model, get_engine, get_model_info, get_role_model, get_thread_count
from .routing import Route, Router
from .runner import Job, run_by_route, run_engine, run_pipeline, solve_job
from .scheduler import run_in_batches

Spec = LayoutSpec | Layout
Seeds = int | Iterable[int] | None

_DEFAULT_CONFIG = Config()
_MAX_SUGGESTIONS, _MAX_ROUNDS = 100, 3


def generate(spec: Spec, *, config: Config | None = None, seed: int | None = None) -> Layout:
    """Returns a layout that satisfies every required constraint.

    Raises `SpecError` for invalid input, `InfeasibleError` if no such layout exists, and
    `SearchTimeout` if `config.time_limit` expires first.
    """
    return _run_job(Job.from_spec(spec, resolve_seed(seed), Router(resolve_config(config))))


def generate_unmeasured(
    spec: LayoutSpec, *, config: Config | None = None, seed: int | None = None
) -> Layout:
    """`generate`, except that text is measured only if `spec` has a font, a table or a theme."""
    router = Router(resolve_config(config), measures_plain_text=False)
    return _run_job(Job.from_spec(spec, resolve_seed(seed), router))


def _run_job(job: Job) -> Layout:
    (result,) = run_pipeline([job])
    if isinstance(result, LayoutError):
        raise result
    return result


@overload
def generate_many(
    specs: Iterable[Spec],
    *,
    config: Config | None = None,
    seed: Seeds = None,
    return_exceptions: Literal[False] = False,
) -> list[Layout]: ...
@overload
def generate_many(
    specs: Iterable[Spec],
    *,
    config: Config | None = None,
    seed: Seeds = None,
    return_exceptions: bool,
) -> list[Layout | LayoutError]: ...
def generate_many(
    specs: Iterable[Spec],
    *,
    config: Config | None = None,
    seed: Seeds = None,
    return_exceptions: bool = False,
) -> list[Layout] | list[Layout | LayoutError]:
    """Returns a layout for each spec, in order, batched through the network.

    `seed` is one integer per spec, or a single integer from which a seed is derived for each index.
    With `return_exceptions`, the error of a failed spec is returned at its index.
    """
    results: list[Layout | LayoutError] = []
    with closing(run_pipeline(_create_jobs(specs, config, seed))) as outputs:
        for result in outputs:
            if isinstance(result, LayoutError) and not return_exceptions:
                result.add_note(f"in the spec at index {len(results)}")
                raise result
            results.append(result)
    return results


def suggest(
    spec: Spec, count: int, *, config: Config | None = None, seed: int | None = None
) -> list[Layout]:
    """Returns up to `count` visibly different layouts, best first."""
    count = validate_argument("count", Number(0, _MAX_SUGGESTIONS, integer=True), count)
    job = Job.from_spec(spec, resolve_seed(seed), Router(resolve_config(config)))
    if isinstance(job.spec, SpecError):
        raise job.spec
    pinned_ids = {element.id for element in job.spec.elements if len(element.pins) == 4}
    if job.route is Route.STRUCTURED:
        engine = job.router.load_engine(job.route)
        if isinstance(engine, StructureGenerator):
            return select_distinct(iter_alternatives(job, engine, 2 * count), pinned_ids, count)
    round_size = 2 * count + 2
    layouts: list[Layout] = []
    selected: list[Layout] = []
    for seeds in batched(resolve_seeds(job.seed, round_size * _MAX_ROUNDS), round_size):
        if len(selected) == count:
            break
        with closing(run_pipeline([job._replace(seed=value) for value in seeds])) as outputs:
            for result in outputs:
                if isinstance(result, LayoutError):
                    raise result
                layouts.append(result)
        selected = select_diverse(layouts, pinned_ids, count)
    return selected


def iter_alternatives(job: Job, engine: StructureGenerator, count: int) -> Iterator[Layout]:
    problem = job.build_problem(engine)
    for proposal in engine.propose_alternatives(problem, job.seed, count) if count else ():
        yield solve_job(job, problem, proposal, engine, Deadline(job.router.config.time_limit))


def refine(
    layout: Layout,
    constraints: Rules = (),
    *,
    config: Config | None = None,
    seed: int | None = None,
) -> Layout:
    """Regenerates `layout` from its boxes as drafts. If `constraints` is a spec, its pins apply.

    Content is kept. Font sizes change only if the text cannot fit at the present ones.
    """
    spec, constraint_list = resolve_rules(layout, constraints)

    def regenerate(pins_font_sizes: bool) -> Layout:
        draft_spec = build_draft_spec(layout, spec, constraint_list, pins_font_sizes)
        return restore_content(generate_unmeasured(draft_spec, config=config, seed=seed), layout)

    try:
        return regenerate(pins_font_sizes=True)
    except InfeasibleError as error:
        if not any(item.type == "text_fit" for item in error.conflict):
            raise
    return regenerate(pins_font_sizes=False)


def propose(
    specs: Iterable[Spec], *, config: Config | None = None, seed: Seeds = None
) -> list[Layout]:
    """Returns the engine's raw layouts, without the solver. They may violate constraints."""
    return list(run_by_route(_create_jobs(specs, config, seed), _propose_route))


def _propose_route(jobs: list[Job], engine: Generator) -> abc.Generator[Layout, None, None]:
    requests = [(job.build_problem(engine), job.seed) for job in jobs]
    if isinstance(engine, DraftingEngine):
        engine = DraftingEngine(engine.network, structured=None)

    def propose_batch(indices: Iterable[int]) -> list[Layout]:
        return run_engine(engine, [requests[index] for index in indices], jobs[0].route)

    return run_in_batches(propose_batch, [job.size for job in jobs], get_thread_count(engine))


def load_model(config: Config | None = None) -> ModelInfo:
    """Warms up the engine and returns its model's labels, aliases and card.

    For the engine "auto", that is the autoregressive engine.
    """
    router = Router(resolve_config(config))
    engine = get_engine(router.config)
    model = describe_model(get_model_info(engine), router.config)
    if router.config.engine == "structured":
        spec = LayoutSpec(Canvas(400, 800), [ElementSpec(label="text", text="a")])
        _run_job(Job.from_spec(spec, 0, router))
        return copy.deepcopy(attrs.evolve(get_role_model(router.config), card=model.card))
    if model.labels and not isinstance(engine, StructureGenerator):
        # An engine may initialize lazily, once for each type of constraint.
        elements = [ElementSpec(id_, model.labels[0]) for id_ in "ab"]
        for constraints in ([], [Above("a", "b")], [SameSize()], [NoOverlap()]):
            spec = LayoutSpec(Canvas(400, 800), elements, constraints)
            run_engine(engine, [(Problem(spec), 0)])
    return copy.deepcopy(model)  # the original is shared between callers


def resolve_config(config: Config | None) -> Config:
    return (
        _DEFAULT_CONFIG if config is None else validate_argument("config", Nested(Config), config)
    )


def list_specs[Item](specs: Iterable[Item]) -> list[Item]:
    if isinstance(specs, Layout | str | dict) or not isinstance(specs, Iterable):
        raise SpecError.at("$.specs", f"must be a list of specs, got {type(specs).__name__}")
    return list(specs)


def _create_jobs(specs: Iterable[Spec], config: Config | None, seed: Seeds) -> list[Job]:
    spec_list, router = list_specs(specs), Router(resolve_config(config))
    seeds = resolve_seeds(seed, len(spec_list))
    return [Job.from_spec(*pair, router) for pair in zip(spec_list, seeds, strict=True)]


def resolve_seed(seed: object) -> int:
    if seed is None:
        return secrets.randbits(63)
    if isinstance(seed, bool) or not isinstance(seed, Integral):
        raise SpecError.at("$.seed", f"must be an integer, got {format_repr(seed)}")
    return int(seed) % 2**64


def resolve_seeds(seed: Seeds, count: int) -> list[int]:
    if isinstance(seed, str) or not isinstance(seed, Iterable):
        # The first n seeds do not depend on `count`.
        return list(np.random.SeedSequence(resolve_seed(seed)).generate_state(count).tolist())
    seeds = [resolve_seed(value) for value in islice(seed, count + 1)]
    if len(seeds) != count:
        raise SpecError.at("$.seed", f"must be an integer, or {count} integers, one per spec")
    return seeds
