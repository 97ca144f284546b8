"""The inputs that the neural engines build from specs."""

import numpy as np
import torch

import sdk
from layout_sdk_engines.autoregressive.constraints import ConstraintTensors
from layout_sdk_engines.autoregressive.search import start_search
from layout_sdk_engines.batching import ProblemBatch
from layout_sdk_engines.conditioning import ConditioningBatch
from layout_sdk_engines.serialization import serialize_problems

CPU = torch.device("cpu")


def build_batch(model, *specs):
    return ProblemBatch.from_problems([*map(sdk.Problem, specs)], model)


def build_conditioning(model, *specs):
    features = serialize_problems(build_batch(model, *specs), model)
    return ConditioningBatch.from_features(features, CPU)


def build_constraint_tensors(*specs):
    labels = dict.fromkeys(label for spec in specs for label in spec.labels)
    batch = build_batch(sdk.ModelInfo(tuple(labels)), *specs)
    return ConstraintTensors.from_tables(batch.tables, batch.mask, batch.canvas_size, CPU)


def search_beam(engine, spec):
    """The autoregressive engine's best beam, with a leading axis of 1."""
    request = engine._build_request(build_batch(engine.model, spec))
    return start_search(engine.network, request, [np.random.default_rng(0)], engine.options)()
