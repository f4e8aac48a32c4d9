"""What the default learner's two ways of finding a policy have in common."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from fractions import Fraction

import numpy as np
from numpy.typing import NDArray
from pydantic import TypeAdapter

from xcsgp.engine.state import State
from xcsgp.language.internal import NO_MEMORY
from xcsgp.language.schema import Schema
from xcsgp.language.syntax import number
from xcsgp.learners.lists import Family
from xcsgp.rules.policy import Policy
from xcsgp.rules.rule_list import Controls, RuleList
from xcsgp.rundir.lineage import COVERING
from xcsgp.rundir.schema import ActionBox
from xcsgp.settings import Settings

_LISTS = TypeAdapter(list[RuleList])


class Strategy(ABC):
    internal = NO_MEMORY
    """The memory that its policies have. Its inputs are the last of the schema."""

    def __init__(
        self,
        settings: Settings,
        schema: Schema,
        actions: int,
        family: Family,
        box: ActionBox | None = None,
    ) -> None:
        self.settings, self.schema, self.actions, self.family = settings, schema, actions, family
        middles = [number(Fraction(f"{middle:.15g}")) for middle, _ in box.spans] if box else []
        self.policy = Policy(RuleList.closed([], Controls(tuple(middles)) if box else 0), schema)
        family.bear(self.policy.rules[0], None, COVERING)
        self.observations, self.values = np.zeros((0, len(schema))), np.zeros((0, actions))
        """What each action seemed to be worth in some observations, at the last pause."""

    @property
    @abstractmethod
    def kept(self) -> list[Policy]:
        """Its policy, and then the others that it holds."""

    def state(self) -> State:
        return {"valued": self.observations, "values": self.values}

    def restore(self, state: State) -> None:
        self.observations, self.values = state["valued"], state["values"]

    def _packed(self, policies: Iterable[Policy]) -> NDArray[np.str_]:
        return np.array(_LISTS.dump_json([each.rules for each in policies]).decode())

    def _unpacked(self, text: NDArray[np.str_]) -> list[Policy]:
        return [Policy(rules, self.schema) for rules in _LISTS.validate_json(str(text))]
