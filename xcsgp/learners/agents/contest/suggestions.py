"""Lists that the list search fits to rough values, for which a partition's cells are states."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from xcsgp.episodes import END
from xcsgp.language.schema import Schema
from xcsgp.learners.agents.fitting import fit_policy
from xcsgp.learners.lists import Family
from xcsgp.rules.policy import Policy
from xcsgp.settings import Settings
from xcsgp.values import Transitions

MOST_CELLS, STEPS_PER_ACTION, FITTED_ROWS = 48, 8, 1024
PRICES = 0.003, 0.02  # of a comparison, as shares of what the best single action loses


def suggested(
    rows: NDArray[Any],
    schema: Schema,
    actions: int,
    settings: Settings,
    family: Family,
    rng: np.random.Generator,
) -> list[Policy]:
    """`rows` are those of a `Reservoir`."""
    chosen = rng.permutation(len(rows))[:FITTED_ROWS]
    seen, values = rows["seen"][chosen], _cell_values(rows, actions, settings.gamma)[chosen]
    regrets = values.max(axis=1, keepdims=True) - values
    if not (plain := regrets.sum(axis=0).min()) > 0:
        return []
    found = (fit_policy(schema, seen, regrets / (p * plain), settings, rng)[0] for p in PRICES)
    return [Policy(rules, schema) for rules in family.take(found)]


def _cell_values(rows: NDArray[Any], actions: int, gamma: float) -> NDArray[np.float64]:
    """Return `[row, action]`."""
    from scipy.stats import rankdata
    from sklearn.tree import DecisionTreeRegressor

    # The tree rounds to 32 bits and cannot part values within 1e-7, so it is given ranks.
    seen, after = np.split(rankdata(np.vstack([rows["seen"], rows["after"]]), "dense", axis=0), 2)
    # The cuts go where what some action gains changes most.
    gains = rows["gain"] - rows["gain"].mean()
    targets = np.eye(actions)[rows["action"]] * (gains / (abs(gains).max() or 1))[:, None]
    tree = DecisionTreeRegressor(
        max_leaf_nodes=MOST_CELLS, min_samples_leaf=STEPS_PER_ACTION * actions, random_state=0
    ).fit(seen, targets)
    cells, nexts = tree.apply(seen), np.where(rows["ends"], END, tree.apply(after))
    shape, weights = (tree.tree_.node_count, actions), np.ones(len(rows))
    known = Transitions(shape, cells, rows["action"], nexts, rows["reward"], weights)
    values = known.action_values(gamma)[cells]
    tried = np.isfinite(values)
    return np.where(tried, values, np.where(tried, values, np.inf).min(axis=1, keepdims=True))
