"""Take from a finished search's policies the rules that never decide."""

from collections.abc import Iterable

import numpy as np

from xcsgp.episodes import Playable, outcome_of, play
from xcsgp.language.schema import Observation
from xcsgp.learners.agents.contest.search import SURE_EPISODES, SURE_STEPS
from xcsgp.rules.policy import Policy
from xcsgp.rules.rule_list import RuleList


def without_idle_rules(policy: Policy, world: Playable, used: Iterable[int] = ()) -> Policy:
    """The rules at the places `used` are known to decide. A test may be too short to tell more."""
    if len(policy.rules) == 1:
        return policy
    idle, episodes, steps = set(range(len(policy.rules))) - set(used), 0, 0
    while idle and (episodes < SURE_EPISODES or steps < SURE_STEPS):
        # Asking which rules decide costs more than a short episode, so the batches grow.
        seen: list[Observation] = []
        for seed in range(episodes, episodes := episodes + 1 + episodes // 8):
            _, length = outcome_of(episode := play(world, policy.act, seed))
            seen += (step[0] for step in episode[:length])
        steps += len(seen)
        idle -= set(policy.deciding(np.array(seen)).tolist())
    if not idle:
        return policy
    # If the last rule is idle, the one before it takes all that is left.
    *rules, last = (rule for place, rule in enumerate(policy.rules) if place not in idle)
    return Policy(RuleList.shortened(RuleList.closed(rules, last.head)), policy.schema)
