import warnings

import numpy as np
import pytest
from sklearn.model_selection import StratifiedKFold

from xcsgp.fitting.folds import dealt


@pytest.mark.parametrize("seed", range(20))
def test_rows_are_dealt_as_scikit_learn_deals_them(seed):
    rng = np.random.default_rng(seed)
    labels, count = rng.geometric(0.3, rng.integers(40, 200)), int(rng.integers(2, 8))
    with warnings.catch_warnings(action="ignore"):  # that some class is rare
        folds = list(StratifiedKFold(count, shuffle=True, random_state=seed).split(labels, labels))
    places = dealt(labels, count, seed)
    for place, (_, test) in enumerate(folds):
        assert np.flatnonzero(places == place).tolist() == test.tolist()
