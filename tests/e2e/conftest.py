import pytest

pytest.register_assert_rewrite("harness")

from harness import Emend  # noqa: E402


@pytest.fixture
def emend(tmp_path):
    return Emend(tmp_path)
