"""A multi-step run, whose blocks are judged on the observations that it saved."""

from collections.abc import Sequence
from functools import cached_property
from statistics import fmean

import numpy as np

from bbanalysis.drawing.policies import Watched, draw_episode, draw_front, draw_regions
from bbanalysis.drawing.sheet import NothingToDraw, Sheet
from bbanalysis.spaces.observation_space import ObservationSpace
from bbanalysis.spaces.space import ALL, HIGH, LOW
from bbanalysis.spaces.sums import ControlSpace
from bbanalysis.tasks.task import Language, Measure, Outcome, OwnFigure, TaskView
from xcsgp.rules.saved_policy import SavedPolicy
from xcsgp.rundir import Run
from xcsgp.rundir.schema import OBSERVED_FILE
from xcsgp.settings.defaults import OWN_ENVIRONMENT, OWN_MAZE
from xcsgp.values import as_levels

_OWN = {OWN_MAZE: "a maze of your own", OWN_ENVIRONMENT: "an environment of your own"}
_REGIONS = "These are the two inputs that change most actions when they are shuffled."
_FRONT = "The command xcsgp rules --model N gives one of these policies."


class InEnvironment(TaskView):
    """The true values are known if the run lists its levels of payoff."""

    unit, points = "episodes", "states"
    step_meanings = (
        (
            "Episode, step",
            "One walk from a start to an end. Times on this page, such as the step at which a "
            "block arose, count episodes.",
        ),
        (
            "Payoff",
            "An action's reward, plus the later rewards of the best policy, each discounted by "
            "gamma for every move until then.",
        ),
    )
    group_note, mistaken = "", "The population"
    introduction = "The policy says what to do. The blocks say what an action is worth, and where."
    rules_title, leads_with_rules = "The policy", True
    rule_heads: Sequence[str] = "Action", "Share of {}"
    measure = Measure("Return in brief tests", "mean_return")
    taking = "action"
    """What comes before the name of an action."""

    def __init__(self, run: Run) -> None:
        super().__init__(run)
        assert run.info.environment is not None
        self.environment, name = run.info.environment, run.info.environment.name
        self.title, self.space_file = _OWN.get(name, name), run.path / OBSERVED_FILE
        self.population_acts = not run.info.settings["search_effort"]  # as in plain XCS
        self.figures = {
            "episode": OwnFigure(self._draw_episode, "rules"),
            "regions": OwnFigure(self._draw_regions, "rules", _REGIONS),
            "front": OwnFigure(self._draw_front, "rules", _FRONT),
        }
        self._watched: Watched | None = None
        if not run.info.payoffs:
            self.points, self.coverage_title = "sampled observations", "Coverage of a sample (%)"

    @cached_property
    def space(self) -> ObservationSpace:
        kind = ControlSpace if self.info.steers else ObservationSpace
        return kind(self.info, self.run.observed())

    def payoff_levels(self) -> tuple[Sequence[float], list[str]]:
        if self.info.payoffs:
            return super().payoff_levels()
        last = self.run.snapshot_arrays(self.run.steps()[-1])
        tested = last["experience"] >= np.median([*last["experience"], 0])
        levels = np.unique(as_levels(last["prediction"][tested], exact=False)).tolist()
        return levels, [f"{level:.12g}" for level in levels]

    def payoff_rank(self, payoff: str) -> float:
        """Return the value that a level stands for, so that the groups nearest to reward lead."""
        if payoff in (LOW, HIGH):
            return self.info.payoffs[payoff == HIGH]
        return 0.0 if payoff == ALL else float(payoff)

    def group_meaning(self, action: int, payoff: str) -> str:
        if self.info.steers:
            return f"where one formula sets {self.info.action_name(action)}"
        if self.info.computes:
            return self.formula_meaning(action)
        subject = f"{self.taking} {self.info.action_name(action)}"
        if payoff == ALL:
            return f"where {subject} {'is best' if self.info.payoffs else 'has one value'}"
        return f"where {subject} is worth about {self.payoff_rank(payoff):.4g}"

    def basis(self) -> str:
        if self.info.computes and not self.info.steers:
            return self.by_error
        if self.info.payoffs:
            return f"Correctness is proved against the true values, on all the {self.points}."
        return (
            "The true values are unknown, so correctness can only be estimated, from the "
            "classifiers' error and experience, and shares rest on a sample of observations."
        )

    def performance(self, runs: Sequence[Outcome]) -> list[str]:
        ended = [run.policy for run in runs if run.policy]
        sentences = [f"The policy: {policy.learner}." for policy in ended]
        if len(ended) > 1:
            sentences = [self.of_several(ended)]
        if (going := len(runs) - len(ended)) and not self.info.origin:
            sentences.append(f"Not ended, and so without a policy: {going} of the runs.")
        return sentences

    @staticmethod
    def of_several(policies: Sequence[SavedPolicy]) -> str:
        """Say how well the policies of two runs or more did."""
        returns = [policy.learner.mean_return for policy in policies]
        # In plain XCS the population is tested, and may differ where its few rules do not.
        if all(p.policy == policies[0].policy and p.learner == p.rules for p in policies):
            return (
                f"{len(policies)} runs end with the same policy. On their samples of test "
                f"episodes, its mean return is {fmean(returns):.4g}."
            )
        margin = max(policy.learner.margin or 0 for policy in policies)
        each = f" Each is measured to within ± {margin:.2g}." * bool(margin)
        return (
            f"On samples of test episodes, the runs' mean returns go from {min(returns):.4g} to "
            f"{max(returns):.4g}, and average {fmean(returns):.4g}.{each}"
        )

    def result(self, run: Outcome) -> tuple[str, bool] | None:
        if run.policy is None:
            return None
        tested = run.policy.learner
        margin = f" ± {tested.margin:.2g}" if tested.margin else ""
        return f"return ~{tested.mean_return:.4g}{margin}", False

    def facts(self) -> dict[str, str]:
        names, gamma = self.info.sensors.names, self.info.settings["gamma"]
        facts = {"Inputs": ", ".join(names), "Discount": f"gamma = {gamma:g}"}
        if memory := self.info.memory:
            first = memory.spelt(memory.states[0])
            facts["Memory"] = f"{len(memory.states)} states, which rules set; at first {first}"
        return facts

    def language(self, runs: Sequence[Outcome]) -> Language:
        sensors = self.info.sensors
        names = list(dict.fromkeys([*sensors.names, *self.info.domain.names]))
        return Language(names, [sensor.name for sensor in sensors if sensor.words])

    def _draw_episode(self, run: Outcome, sheet: Sheet) -> None:
        watched = self._watch(run)
        if (episode := self.run.episode()) is None:
            raise NothingToDraw(f"the release that made {self.run.path} kept no episode")
        sheet.figure.set_label(
            f"Seed {self.run.seed}: the rule that decides each step of an episode"
        )
        draw_episode(watched, episode, sheet)

    def _draw_regions(self, run: Outcome, sheet: Sheet) -> None:
        if len((watched := self._watch(run)).inputs) < 2:
            raise NothingToDraw("a map of regions needs two inputs")
        sheet.figure.set_label(f"Seed {self.run.seed}: each rule's region")
        draw_regions(watched, sheet)

    def _draw_front(self, run: Outcome, sheet: Sheet) -> None:
        if run.policy is None or len(run.policy.front) < 2:
            raise NothingToDraw(f"{self.run.path} has no policies of several sizes")
        sheet.figure.set_label(f"Seed {self.run.seed}: the best policy of each size")
        draw_front(run.policy.front, sheet)

    def _watch(self, run: Outcome) -> Watched:
        if run.policy is None:
            raise NothingToDraw(f"{self.run.path} has not ended, so it has no policy")
        if self._watched is None:
            seen = self.space.observed.observations
            self._watched = Watched(run.policy.policy, self.info, self.environment.box, seen)
        return self._watched


task_of = InEnvironment
