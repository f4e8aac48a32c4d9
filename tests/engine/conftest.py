import numpy as np
import pytest


@pytest.fixture(autouse=True)
def wrapping_integers():
    """Run as Python, hashes and random numbers overflow on purpose."""
    with np.errstate(over="ignore"):
        yield
