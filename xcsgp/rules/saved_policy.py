"""policy.json: a multi-step run's rules, and how they and the learner did in their last tests.

- `step`: the episodes that were learned from
- `policy`: the rules in order, each as `[condition, action]`. The last is `TRUE`. Format 2 has
  `[rules, otherwise]`, with each condition as a list of weighted sums.
- `shares`: the share of the test's choices that each rule made
- `front`: after a contest, the best policy of each size: its rules, its size, its mean return in
  the search, and the episodes behind that
- `rules`, `learner`: the last test of the rules alone, and of the learner: `episodes`,
  `mean_return`, `median_return`, `margin`, `mean_steps`; in a maze also `optimal_steps`,
  `accuracy`, `optimum_is_bound`, and the cells that are `lost`

`observations.npz` has `observations[point, sensor]`: a maze's free cells row by row, an
environment's states, or a sample. Where they are known it has the true `values[point, action]`, and
the same rounded to `levels`. An environment's `episode.npz` has the `observations` of the first
episode of the rules' last test.

If a policy has memory, `environment.memory` lists its inputs, which follow the sensors.
`action_names` are then the moves alone, and an action's number is the move plus the moves times the
write. Write 0 keeps memory; the others run through each input's values, the last input fastest,
with "keep" first. The default learner rewrites `run.json` when it adds a state. Where actions are
continuous, `environment.box` has their `limits`, `shape` and `dtype`. A rule in `policy.json` then
ends in a list of formulas, and a snapshot has a row for each rule and action, with its `formula`.
`environment.digits` has the sizes of the parts of an observation that is one number.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from pydantic import BaseModel, ConfigDict

from xcsgp.errors import InputError, RunFolderError
from xcsgp.language.schema import Schema
from xcsgp.language.syntax import Truth, all_of
from xcsgp.rules.checks import Check
from xcsgp.rules.policy import Policy
from xcsgp.rules.rule_list import Controls, Rule, RuleList
from xcsgp.rundir import FORMAT_VERSION, Run, RunInfo, write_atomically
from xcsgp.rundir.performance import Performance
from xcsgp.rundir.reader import read_versioned
from xcsgp.rundir.schema import POLICY_FILE


class Standing(NamedTuple):
    """A policy of the front, and how it did in the search."""

    policy: RuleList
    size: int
    mean_return: float
    episodes: int


class PolicyFile(BaseModel):
    model_config = ConfigDict(allow_inf_nan=False)

    format_version: int = FORMAT_VERSION
    step: int
    policy: RuleList | tuple[list[tuple[list[Check], int]], int]
    """Format 2 has each rule's checks and action, and then the action where none matches."""
    shares: list[float]
    rules: Performance
    learner: Performance
    front: list[Standing] = []

    def rule_list(self, schema: Schema) -> RuleList:
        if isinstance(self.policy, RuleList):
            return self.policy
        checked, otherwise = self.policy
        rules = (Rule(all_of(c.comparison(schema) for c in own), act) for own, act in checked)
        return RuleList([*rules, Rule(Truth.TRUE, otherwise)])


class SavedPolicy(NamedTuple):
    step: int
    policy: Policy
    shares: list[float]
    """The share of the test's choices that each rule made."""
    rules: Performance
    """How the rules did alone."""
    learner: Performance
    """The same for the default learner. For plain XCS it is how the population did."""
    front: Sequence[Standing] = ()
    """If the policy won a contest: the best of each smaller size, and then the policy itself."""

    @property
    def file(self) -> PolicyFile:
        fields: dict[str, Any] = self._asdict() | {
            "policy": self.policy.rules,
            "front": list(self.front),
        }
        return PolicyFile.model_construct(**fields)

    def save(self, run: Run) -> None:
        write_atomically(run.path / POLICY_FILE, self.file.model_dump_json() + "\n")

    @classmethod
    def find(cls, run: Run) -> "SavedPolicy | None":
        """Read a run's policy, if the run has ended."""
        path = run.path / POLICY_FILE
        if not path.exists() or (file := read_versioned(path, PolicyFile)).step != run.steps()[-1]:
            return None
        return cls.of(file, run)

    @classmethod
    def of(cls, file: PolicyFile, run: Run) -> "SavedPolicy":
        path, schema = run.path / POLICY_FILE, run.info.sensors
        try:
            policy = Policy(file.rule_list(schema), schema)
            lists = [policy.rules, *(each.policy for each in file.front)]
            fits = len(file.shares) == len(policy.rules) and all(
                _fits(each, run.info) for each in lists
            )
        except (IndexError, InputError, ValueError):
            fits = False
        if not fits:
            raise RunFolderError(f"damaged {path}: it does not fit the run's inputs and actions")
        return cls(file.step, policy, file.shares, file.rules, file.learner, file.front)


def _fits(rules: RuleList, info: RunInfo) -> bool:
    if info.steers:
        fits = all(isinstance(r.head, Controls) and len(r.formulas) == info.actions for r in rules)
    else:
        fits = all(rule.head in range(info.actions) for rule in rules)
    if fits:
        Policy(rules, info.sensors)(np.zeros((1, len(info.sensors))))  # it raises at a strange name
    return fits and rules[-1].condition is Truth.TRUE
