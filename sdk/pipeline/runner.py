"""Running specs through an engine and the solver, in batches."""

import threading
import time
from collections import abc
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, closing
from functools import partial
from itertools import chain
from typing import NamedTuple

import attrs

from ..domain.geometry import BOX_FIELDS
from ..domain.layout import Element, Layout
from ..domain.spec import LayoutSpec
from ..domain.typos import find_label_typos
from ..errors import EngineError, LayoutError, SpecError
from ..lowering.problem import Problem
from ..protocol import Generator, ModelInfo
from ..solver.deadline import Deadline
from ..validation.validator import build_report
from .content import complete_proposal
from .drafting import close_canvas
from .proposal import get_allowed_labels
from .registry import get_model_info, get_thread_count
from .routing import Route, Router, to_spec
from .scheduler import group_into_batches, run_in_batches
from .solving import reject_contradictions, solve_proposal

# Bound the lowered problems that one thread holds in memory.
_MAX_SPECS, _MAX_INEQUALITIES = 512, 300_000
_MAX_CONTENT_SPECS = 32
_DeadlineFactory = Callable[[float], Deadline]  # takes the seconds already spent on a spec


class Job(NamedTuple):
    """A spec, its seed and its route."""

    spec: LayoutSpec | SpecError
    seed: int
    router: Router
    route: Route
    source: Layout | None = None  # if `spec` is derived from a layout

    @classmethod
    def from_spec(cls, spec: LayoutSpec | Layout, seed: int, router: Router) -> "Job":
        source = spec if isinstance(spec, Layout) else None
        if source is not None:
            router = attrs.evolve(router, measures_plain_text=False)
        try:
            spec = to_spec(spec)
            router.check_limits(spec, route := router.select_route(spec))
        except SpecError as error:
            return cls(error, seed, router, Route.PINNED)  # the route that loads no engine
        return cls(spec, seed, router, route, source)

    def build_problem(self, engine: Generator) -> Problem:
        if isinstance(self.spec, SpecError):
            raise self.spec
        problem = self.router.build_problem(self.spec, self.route)
        if self.route is Route.PINNED and self.source is not None and problem.content:
            roles = zip(self.source.elements, problem.content.roles, strict=True)
            content = problem.content._replace(roles=tuple(e.role or role for e, role in roles))
            return attrs.evolve(problem, content=content)
        _check_labels(problem, self.router.get_label_model(self.route, engine))
        return problem

    @property
    def size(self) -> int:
        """The element count, with an estimate for `extra`."""
        if isinstance(self.spec, SpecError):
            return 0
        return len(self.spec.elements) + (sum(self.spec.extra_range) // 2 if self.spec.extra else 0)


class _Request(NamedTuple):
    problem: Problem | LayoutError
    job: Job
    elapsed_seconds: float
    inequality_count: int


def _check_labels(problem: Problem, model: ModelInfo) -> None:
    spec = problem.spec
    are_supported = all(map(model.supports_label, set(spec.labels)))
    faults = [] if are_supported else model.find_label_faults(spec)
    if spec.constraints:
        labels = chain(spec.labels, get_allowed_labels(spec, model))
        faults += find_label_typos(spec.constraints, labels, model.label_keys)
    if faults:
        raise SpecError(faults)


def run_engine(
    engine: Generator, requests: Sequence[tuple[Problem, int]], route: Route = Route.BOXES
) -> list[Layout]:
    """Returns the engine's proposal for each pair of problem and seed."""
    problems = [close_canvas(p) if route is Route.CUSTOM else p for p, _ in requests]
    output = engine.propose(problems, [seed for _, seed in requests]) if problems else []
    layouts = list(output) if isinstance(output, Sequence | Iterator) else []
    if len(layouts) != len(problems) or not all(isinstance(item, Layout) for item in layouts):
        raise EngineError(f"{type(engine).__name__}.propose must return one Layout per problem")
    return layouts


def run_by_route[Result](
    jobs: Sequence[Job],
    run_jobs: Callable[[list[Job], Generator], abc.Generator[Result, None, None]],
) -> abc.Generator[Result, None, None]:
    """Calls `run_jobs` with the jobs and the engine of each route, and yields in job order."""
    groups: dict[Route, list[Job]] = {}
    for job in jobs:
        groups.setdefault(job.route, []).append(job)
    with ExitStack() as stack:
        outputs = {}
        for route, group in groups.items():
            engine = group[0].router.load_engine(route, sum(job.size for job in group))
            outputs[route] = stack.enter_context(closing(run_jobs(group, engine)))
        for job in jobs:
            yield next(outputs[job.route])


def run_pipeline(jobs: Sequence[Job]) -> abc.Generator[Layout | LayoutError, None, None]:
    """Yields a layout or an error per job, in order. Raises only config and engine errors."""
    return run_by_route(jobs, _run_route)


def _run_route(
    jobs: list[Job], engine: Generator
) -> abc.Generator[Layout | LayoutError, None, None]:
    (_, _, router, route, _), cancelled = jobs[0], threading.Event()
    model = router.get_label_model(route, engine)
    start_deadline = partial(Deadline, router.config.time_limit, cancelled=cancelled)

    def prepare_request(index: int) -> _Request:
        job, start_time, inequality_count = jobs[index], time.monotonic(), 0
        try:
            problem = job.build_problem(engine)
            if route is Route.BOXES:
                reject_contradictions(problem, model, start_deadline(0))
                inequality_count = problem.table.inequality_count
        except LayoutError as error:
            return _Request(error, job, 0, 0)
        return _Request(problem, job, time.monotonic() - start_time, inequality_count)

    def process_specs(indices: Sequence[int]) -> Iterator[Layout | LayoutError]:
        for batch in group_into_batches(
            map(prepare_request, indices),
            max_count=_MAX_SPECS if route is Route.BOXES else _MAX_CONTENT_SPECS,
            max_cost=_MAX_INEQUALITIES,
            cost=lambda request: request.inequality_count,
        ):
            yield from _run_batch(batch, engine, start_deadline)
            batch.clear()  # frees its problems before the next batch is lowered

    sizes = [job.size for job in jobs]
    return run_in_batches(process_specs, sizes, get_thread_count(engine), cancelled)


def _run_batch(
    batch: Sequence[_Request], engine: Generator, start_deadline: _DeadlineFactory
) -> Iterator[Layout | LayoutError]:
    valid = [(problem, job.seed) for problem, job, *_ in batch if isinstance(problem, Problem)]
    start_time = time.monotonic()
    try:
        proposals = iter(run_engine(engine, valid, batch[0].job.route))
    except SpecError as error:  # one spec exceeds a limit, or has a font that fails to load
        if len(batch) == 1:
            yield error
        else:
            for request in batch:
                yield from _run_batch([request], engine, start_deadline)
        return
    engine_seconds = time.monotonic() - start_time
    for problem, job, elapsed_seconds, _ in batch:
        if isinstance(problem, LayoutError):
            yield problem
            continue
        deadline = start_deadline(elapsed_seconds + engine_seconds / len(valid))
        try:
            yield solve_job(job, problem, next(proposals), engine, deadline)
        except LayoutError as error:
            yield error


def solve_job(
    job: Job, problem: Problem, proposal: Layout, engine: Generator, deadline: Deadline
) -> Layout:
    """A valid layout near `proposal`."""
    spec, content, model = problem.spec, problem.content, get_model_info(engine)
    if content and job.router.has_content(spec):
        has_drafts = job.route is Route.DRAFTED and any(e.draft for e in spec.elements)
        is_normalized = job.route is not Route.CUSTOM and not has_drafts
        layout = complete_proposal(problem, proposal, model, deadline, is_normalized)
        if job.source is None:
            return layout
        return attrs.evolve(layout, omitted=job.source.omitted, page=job.source.page)
    if content:  # the structured engine, on a spec without content
        model = job.router.get_label_model(job.route, engine)
        if (accepted := _accept_boxes(spec, proposal)) is not None:
            return accepted

    def repropose(revised: Problem) -> Layout:
        revised_content = content and content.with_roles(revised.spec.elements)
        revised = attrs.evolve(revised, content=revised_content) if content else revised
        return run_engine(engine, [(revised, job.seed)])[0]

    return solve_proposal(
        Problem(spec) if content else problem, proposal, model, repropose, deadline
    )


def _accept_boxes(spec: LayoutSpec, proposal: Layout) -> Layout | None:
    """The boxes of `proposal`, if they satisfy `spec`."""
    if proposal.by_id.keys() != {element.id for element in spec.elements}:
        return None
    elements = []
    for element in spec.elements:
        box = {name: getattr(proposal[element.id], name) for name in BOX_FIELDS}
        elements.append(Element.from_spec(element, **box | element.pins))
    layout = Layout(spec.canvas, elements, spec.name, notes=spec.notes)
    report = build_report(layout, spec, spec.constraints, spec.canvas.tolerance)
    return None if report.violations else layout
