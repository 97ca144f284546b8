import itertools
import random

import numpy as np
import pytest

from helpers import SQUARE
from sdk.lowering.primitives import require_any_size
from sdk.lowering.table import ConstraintTable
from sdk.solver.points import from_spans, is_feasible


@pytest.mark.parametrize("seed", range(10))
def test_require_any_size_matches_its_definition(seed):
    rng = random.Random(seed)
    sizes = [(rng.randint(1, 8), rng.randint(1, 8)) for _ in range(rng.randint(1, 6))]
    primitives = require_any_size(0, sizes)
    table = ConstraintTable.from_primitives([primitives], SQUARE, [(0, 0)])
    for box in itertools.product(range(10), repeat=2):
        expected = any(box[0] >= width and box[1] >= height for width, height in sizes)
        assert is_feasible(table, from_spans(np.zeros((1, 2)), np.array([box]))) == expected
