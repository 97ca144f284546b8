import pytest

from layout_sdk_engines.diffusion.schedules import get_sigmas_ddpm


def test_ddpm_schedule_has_the_sigma_range_of_the_paper():
    sigma_max, *_, sigma_min = get_sigmas_ddpm(1000)
    assert (2 * sigma_max, 2 * sigma_min) == pytest.approx((157.4, 0.01), rel=0.001)
