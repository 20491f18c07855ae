import pytest

from tests.support.data import builtin_suite


@pytest.fixture
def todo():
    """The mock domain's own data: `user_1`, who has the pending `task_1`."""
    return builtin_suite("mock")
