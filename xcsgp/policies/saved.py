"""policy.json: a multi-step run's rules, and how they and the learner did in their last tests."""

from typing import Self

from pydantic import BaseModel, ConfigDict

from xcsgp.errors import RunFolderError
from xcsgp.policies.policy import Policy
from xcsgp.rundir import FORMAT_VERSION, Run
from xcsgp.rundir.performance import Performance
from xcsgp.rundir.reader import read_versioned
from xcsgp.rundir.schema import POLICY_FILE


class SavedPolicy(BaseModel):
    model_config = ConfigDict(frozen=True, allow_inf_nan=False)

    format_version: int = FORMAT_VERSION
    step: int
    policy: Policy
    shares: list[float]
    """Of the test's choices, that each rule made. The last is that of `otherwise`."""
    rules: Performance
    learner: Performance
    """The same, for the default learner. For plain XCS it is that of the population."""

    @classmethod
    def find(cls, run: Run) -> Self | None:
        """Read a run's policy, if the run has ended."""
        path = run.path / POLICY_FILE
        if not path.exists() or (saved := read_versioned(path, cls)).step != run.steps()[-1]:
            return None
        rules, sensors = saved.policy.rules, run.info.sensors
        checks = [check for rule in rules for check in rule.checks]
        actions = {saved.policy.otherwise, *(rule.action for rule in rules)}
        try:
            words = [check.condition(sensors) for check in checks]
        except IndexError:
            words = []
        unknown = actions - set(range(run.info.actions))
        if len(words) < len(checks) or unknown or len(saved.shares) != len(rules) + 1:
            raise RunFolderError(f"damaged {path}: it does not fit the run's inputs and actions")
        return saved
