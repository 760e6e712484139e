import signal

import pytest

pytest.register_assert_rewrite("harness")

from harness import Emend  # noqa: E402

# A background job ignores Ctrl-C, and emend would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture
def emend(tmp_path):
    return Emend(tmp_path)
