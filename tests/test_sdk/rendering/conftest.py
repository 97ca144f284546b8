import io

import numpy as np
import pytest
from PIL import Image

import sdk


@pytest.fixture
def rasterize():
    """A function from layouts to the [H, W, 3] pixels of their PNG."""

    def rasterize_layouts(layouts, **options):
        sdk.write_layouts(layouts, buffer := io.BytesIO(), format="png", **options)
        return np.asarray(Image.open(buffer).convert("RGB"), int)

    return rasterize_layouts
