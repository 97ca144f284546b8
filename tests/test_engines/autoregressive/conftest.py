import pytest

import sdk


@pytest.fixture
def config_factory():
    """Builds a CPU configuration from `AutoregressiveOptions` fields."""

    def build_config(single_beam=False, **options):
        if single_beam:
            options |= {"branches": 1, "backtracking": False}
        return sdk.Config(device="cpu", autoregressive=sdk.AutoregressiveOptions(**options))

    return build_config


@pytest.fixture
def invalid_counter(config_factory):
    """Counts how many of 40 proposals for a spec are invalid."""

    def count_invalid(spec, **options):
        layouts = sdk.propose([spec] * 40, config=config_factory(**options), seed=0)
        return sum(not sdk.validate(layout, spec).ok for layout in layouts)

    return count_invalid
