"""Policies that are smaller than a run's own: a list that is cut short, and the front."""

from typing import Any

import numpy as np

from xcsgp.plain_text import format_table
from xcsgp.rules.policy import Policy
from xcsgp.rules.rule_list import RuleList
from xcsgp.rules.saved_policy import SavedPolicy
from xcsgp.rundir import Run
from xcsgp.settings import Settings

LOSS = 100.0  # in the search for a shorter list, of an observation whose action it changes


def shortened(run: Run, saved: SavedPolicy, policy: Policy, limit: int) -> Policy:
    """Find so few rules that act as a policy does most often."""
    from xcsgp.learners.agents.fitting import copy_policy

    observations, schema = run.observed().observations, policy.schema
    if run.info.steers:
        shares = saved.shares if policy == saved.policy else policy.shares(observations)
        *kept, last = (policy.rules[k] for k in sorted(np.argsort(shares)[-limit:].tolist()))
        return Policy(RuleList.closed(kept, last.head), schema)
    losses = LOSS * (np.arange(run.info.actions) != policy(observations)[:, None])
    settings, rng = Settings.of(run.info.settings), np.random.default_rng(run.seed)
    return copy_policy(schema, observations, losses, settings, rng, policy, limit)


def front_rows(saved: SavedPolicy, chosen: Policy) -> list[dict[str, Any]]:
    return [
        {"model": number, "rules": len(each.policy), "size": each.size}
        | {"search_return": each.mean_return, "search_episodes": each.episodes}
        | {"chosen": each.policy == chosen.rules}
        for number, each in enumerate(saved.front, 1)
    ]


def front_lines(front: list[dict[str, Any]]) -> list[str]:
    if len(front) < 2:
        return []
    rows = (
        [
            *(row["model"], row["rules"], row["size"], f"~{row['search_return']:.5g}"),
            *(row["search_episodes"], "<- the rules above" * row["chosen"]),
        ]
        for row in front
    )
    return [
        *format_table(["model", "rules", "size", "return", "episodes", ""], rows).split("\n"),
        "These are the best policies of each size. Their returns are from the episodes that chose "
        "them, and so may flatter them. `xcsgp rules --model N` shows one.",
    ]
