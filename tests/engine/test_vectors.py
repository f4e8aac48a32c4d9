"""Compiled vectors give what their Python twins, which are numpy's arrays, give."""

import numba
import numpy as np
import pytest

from xcsgp.engine.population import BATCH, CLASSIFIER
from xcsgp.jit import vectors as v


def arithmetic(floats, integers, results):
    a, k = v.load(floats, 3), v.load(integers, 1)
    v.store(results[0], 0, v.where((a > 0.1) & (k < 3), abs(a - 2) ** 1.5, k / a + 1.0))
    v.store(results[1], 0, 1.0 * (v.rounded_up(a * 10) - k * k + v.filled(2)))
    return v.total(a), v.total(k), v.as_bits((a <= -0.5) | (k != 1))


def there_and_back(batches, records, rows, others):
    v.gather(batches[0], records, rows, 2)
    v.scatter(batches[0], others, rows, 1)


def test_arithmetic():
    compiled, rng = numba.njit(arithmetic), np.random.default_rng(0)
    for _ in range(50):
        given, results = (rng.normal(size=11), rng.integers(-2, 5, 9)), np.zeros((2, 2, 8))
        assert compiled(*given, results[0]) == arithmetic(*given, results[1])
        assert results[0] == pytest.approx(results[1], rel=1e-14)


def test_records_go_into_a_batch_and_back():
    records = np.arange(8.0 * 20).view(CLASSIFIER)
    rows = np.random.default_rng(0).permutation(20).astype(np.uint32)
    for function in (there_and_back, numba.njit(there_and_back)):
        batches, others = v.aligned_zeros(1, BATCH), np.zeros_like(records)
        function(batches, records, rows, others)
        assert all((batches[name] == records[name][rows[2:10]]).all() for name in CLASSIFIER.names)
        assert (others[rows[1:9]] == records[rows[2:10]]).all()
        assert others.view(np.float64).sum() == records[rows[2:10]].view(np.float64).sum()
        assert batches.ctypes.data % 64 == 0
