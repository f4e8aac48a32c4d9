"""A problem on a domain, which is judged by a target, by saved answers, or by neither."""

from collections.abc import Sequence
from functools import cached_property

from bbanalysis.spaces.domain_space import DomainSpace, SavedSpace, TargetSpace
from bbanalysis.spaces.space import ALL, HIGH, LOW
from bbanalysis.spaces.sums import FunctionSpace
from bbanalysis.tasks.task import Language, Measure, Outcome, TaskView
from xcsgp.language import parse
from xcsgp.problems.base import MAX_TABULATED
from xcsgp.rundir import Run
from xcsgp.rundir.answers import Answers
from xcsgp.settings.changes import parse_changes

MOST_POINTS = 20_000  # of a domain on which the report compares blocks by meaning


def task_of(run: Run) -> TaskView:
    if run.info.computes:
        return WithFormulas(run)
    if run.info.target is not None:
        return WithTarget(run)
    return WithAnswers(run) if run.has_answers else SingleStep(run)


class SingleStep(TaskView):
    """Nothing says which action is right, so a block tells only what the rules claim."""

    group_note = ""

    def __init__(self, run: Run) -> None:
        super().__init__(run)
        sampled = " on a sample" * (not self.info.domain.has_at_most(MAX_TABULATED))
        self.measure = Measure(f"Accuracy{sampled} (%)", "accuracy")
        self.title, self.listed_inputs = self._title(), self.info.domain.names
        self.space_file = run.answers_path

    @cached_property
    def space(self) -> DomainSpace:
        return DomainSpace(self.info.domain)

    def _title(self) -> str:
        target, origin, settings = self.info.target, self.info.origin, self.info.settings
        if origin:
            return f"{target}, from {origin}" if target else f"rules from {origin}"
        if later := self._named_changes().get(self.info.last_change):
            return later
        if settings.get("problem") == "custom":
            return "a problem of your own"
        if target is None:
            return f"a problem with {settings.get('reward', 'unknown')} rewards"
        return settings.get("target") or settings.get("problem") or target

    def _named_changes(self) -> dict[int, str]:
        """Return the targets of the setting `changes` that the run reached."""
        named = parse_changes(self.info.settings.get("changes", ()))
        return {step: text for step, text in named.items() if step <= self.info.last_change}

    def group_meaning(self, action: int, payoff: str) -> str:
        name = self.info.action_name(action)
        if payoff == ALL:
            return f"where the rules advocate action {name}"
        level = f"a {payoff} payoff" if payoff in (HIGH, LOW) else payoff
        return f"where the rules predict {level} for action {name}"

    def basis(self) -> str:
        assumed = f" The domain was assumed: {self.info.domain}."
        changed = (
            f" The target changed after step {self.info.last_change:,}, "
            "and every block is judged by the new one."
        )
        notes = assumed * bool(self.info.settings.get("assumed")), changed * bool(self.info.changes)
        return self._grounds() + "".join(notes)

    def _grounds(self) -> str:
        if "error" in self.info.missing_columns:
            return (
                "With no target and no errors on record, correctness is unknown: "
                "import with --target."
            )
        return (
            "With no target, correctness is estimated from the classifiers' error and experience."
        )

    def performance(self, runs: Sequence[Outcome]) -> list[str]:
        scores = [run.score for run in runs if run.score]
        if len(scores) == 1:
            (score,) = scores
            shown = f"{score.shown(score.accuracy)} accuracy"
            shown += f" (balanced: {score.shown(score.balanced_accuracy)})" * (score.accuracy < 1)
            return [f"The run ends at {shown} on {score.grounds}."]
        perfect = [score for score in scores if score.accuracy == 1]
        known = sum(score.exact for score in perfect)
        if more := len(perfect) - known:
            sampled = f"{more} more right on a sample"
            return [f"{known} of {len(scores)} runs are proved right, and {sampled}."]
        return [f"{known} of {len(scores)} runs end right on every point."] * bool(scores)

    def result(self, run: Outcome) -> tuple[str, bool] | None:
        if (score := run.score) is None:
            return None
        balanced = f", {score.shown(score.balanced_accuracy)} balanced" * (score.accuracy < 1)
        return f"{score.shown(score.accuracy)} accurate{balanced}", score.accuracy < 1

    def facts(self) -> dict[str, str]:
        from xcsgp.tasks.summaries import findings_in_words, hardships

        domain, names = self.info.domain, self.info.domain.names
        facts, settings = {"Inputs": str(domain)}, self.info.settings
        if domain.is_binary and len(names) > 4:
            facts["Inputs"] = f"{len(names)} bits, {names[0]} to {names[-1]}"
        if named := hardships(settings):
            facts["Learned with"] = f"{', '.join(named)}; judged by the true answers"
        if (saved := self.run.findings()) and (found := findings_in_words([saved])):
            facts[f"Inferred, in seed {self.run.seed}"] = " ".join(found)
        if later := self._named_changes():
            first = settings.get("target") or settings["problem"].replace("custom", "your own")
            steps = (f"after step {step:,}, {text}" for step, text in later.items())
            facts["Targets"] = "; ".join([f"at first {first}", *steps])
        elif self.info.changes:
            facts["Last change"] = f"after step {self.info.last_change:,}"
        return facts

    def language(self, runs: Sequence[Outcome]) -> Language:
        domain, domains = self.info.domain, [run.run.info.domain for run in runs]
        names = list(dict.fromkeys(name for each in domains for name in each.names))
        if any(each != domain for each in domains) or not domain.has_at_most(MOST_POINTS):
            return Language(names)
        return Language(names, ranges=[(str(i.low), i.high - i.low + 1) for i in domain.inputs])


class WithFormulas(SingleStep):
    """A rule that ends in a formula may be accurate where both actions are right in turn."""

    keeping = "fits its rules anew as it sees more points"
    kept_lists = "The one that was last fitted."

    @cached_property
    def space(self) -> DomainSpace:
        return (FunctionSpace if self.keeps_lists else DomainSpace)(self.info.domain)

    def group_meaning(self, action: int, payoff: str) -> str:
        return self.formula_meaning(action)

    def _grounds(self) -> str:
        return self.by_error


class WithAnswers(SingleStep):
    """A user's own problem, whose run folder keeps its answers."""

    against, group_note = "the problem's saved answers", TaskView.group_note

    @cached_property
    def space(self) -> DomainSpace:
        answers = Answers.load(self.run.answers_path, self.info)
        return SavedSpace(self.info.domain, answers, self.info.payoffs)

    def group_meaning(self, action: int, payoff: str) -> str:
        name = self.info.action_name(action)
        if payoff in (HIGH, LOW, ALL):
            return f"where action {name} is {'wrong' if payoff == LOW else 'right'}"
        return f"where action {name} earns {payoff}"

    def _grounds(self) -> str:
        if self.space.exhaustive:
            return (
                f"Correctness is proved against {self.against}, on all {self.space.size:,} points."
            )
        return (
            f"Correctness is judged against {self.against}, on a domain too large to enumerate. "
            "What is not proved is marked as estimated, or with ~."
        )


class WithTarget(WithAnswers):
    """The answers follow from a condition, and so are known at any point."""

    against = "the target"

    @cached_property
    def space(self) -> DomainSpace:
        info, target = self.info, parse(str(self.info.target))
        if len(info.payoffs) <= 2:
            return TargetSpace(info.domain, target)
        from xcsgp.problems import build_problem
        from xcsgp.problems.multiplexers import LayeredMultiplexer
        from xcsgp.settings import Settings

        problem = build_problem(Settings(**info.settings))
        assert isinstance(problem, LayeredMultiplexer)
        return TargetSpace(info.domain, target, (info.payoffs, problem.earning))
