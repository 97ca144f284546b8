import random

import pytest

from fuzzing import FORMATS, check_reader


@pytest.mark.parametrize("format", FORMATS)
def test_reader_raises_only_layout_errors_on_corrupted_input(tmp_path, format):
    outcomes = {check_reader(random.Random(seed), format, tmp_path) for seed in range(120)}
    assert outcomes == {True, False}
