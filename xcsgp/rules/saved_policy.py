"""policy.json: a multi-step run's rules, and how they and the learner did in their last tests."""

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
