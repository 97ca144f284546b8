import pytest

from deck_builders import add_slide


@pytest.fixture
def deck():
    return add_slide()[0]


@pytest.fixture
def slide(deck):
    return deck.slides[0]
