"""Fixtures for the tests of `emend train`, which name this module in `pytest_plugins`."""

import pytest

from . import OpenAI, Together
from .training import Training


@pytest.fixture(params=[Together, OpenAI])
def service(request):
    """Each service in turn. The test fails if emend sends it anything outside its definition."""
    with request.param() as service:
        yield service
    assert service.complaints == []


@pytest.fixture
def hosted(emend, service):
    return Training(emend, service)


@pytest.fixture
def local(emend):
    return Training(emend)
