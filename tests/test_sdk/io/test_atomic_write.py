import os

import pytest

from sdk.io.atomic_write import Transaction


def test_last_write_wins_even_if_it_restores_the_old_content(tmp_path):
    (path := tmp_path / "a").write_bytes(b"old")
    with Transaction() as transaction:
        transaction.write(path, b"new")
        transaction.write(path, b"old")
    assert path.read_bytes() == b"old"


@pytest.mark.parametrize("create", [os.mkdir, getattr(os, "mkfifo", os.mkdir)])
def test_target_that_is_not_a_regular_file_is_rejected(tmp_path, create):
    create(tmp_path / "a")
    with pytest.raises(OSError, match="not a regular file"), Transaction() as transaction:
        transaction.write(tmp_path / "a", b"new")
    assert os.listdir(tmp_path) == ["a"]
