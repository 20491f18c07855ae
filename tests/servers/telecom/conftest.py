import pytest

from servers.core import World
from tests.support.data import builtin_suite


@pytest.fixture
def world():
    return World(builtin_suite("telecom"))


@pytest.fixture
def customer(world):
    """The one whose phone it is."""
    return next(iter(world.suite.data["customers"].values()))


@pytest.fixture
def line(customer):
    """The arguments that name the phone's line."""
    return {"customer_id": customer["customer_id"], "line_id": customer["line_ids"][0]}
