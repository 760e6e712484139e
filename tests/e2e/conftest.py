import signal

import pytest

pytest.register_assert_rewrite("harness")

from harness import Emend  # noqa: E402

# A background job or nohup ignores these, and emend would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)
signal.signal(signal.SIGHUP, signal.SIG_DFL)


@pytest.fixture
def emend(tmp_path):
    return Emend(tmp_path)
