"""What depends on whether a run's snapshots hold classifiers or lists, whatever its task."""

from collections.abc import Sequence

import pandas as pd

from bbanalysis.counting.blocks import Splitter
from bbanalysis.counting.census import Census
from bbanalysis.counting.spellings import Spelling
from bbanalysis.judging.programs import judge_programs
from bbanalysis.judging.proof import Prover
from bbanalysis.judging.verdicts import judge, judge_rules
from bbanalysis.tasks.task import Measure, TaskView
from xcsgp.language import to_text
from xcsgp.rules import RuleSet
from xcsgp.rules.rule_list import RuleList
from xcsgp.rules.saved_policy import SavedPolicy
from xcsgp.rundir import RunInfo
from xcsgp.rundir.lineage import rule_text

AS_DELIVERED = -1  # a kind of spelling that is plainer than any other
Spelt = Sequence[tuple[str, int]]
"""Some rules, each as a splitter reads it, with its action."""

_LEARNERS = {
    "classic": "classic XCSGP: a condition is a tree, as in 2007",
    "semantic": "semantic XCSGP: a condition is the set of points that its tree matches",
    "interval": "XCS with an interval for each input",
    "ternary": "XCS with strings of 0, 1 and #",
}


class Classifiers:
    """The snapshots hold the population of an XCS, or of another classifier system."""

    name, holders = "the population", "classifiers"
    frequency, took_off = "frequency", "took off"
    """What figures and tables call the columns of those names."""
    size = Measure("Macroclassifiers", "macroclassifiers", starts_at_zero=True)

    def judge(self, census: Census, splitter: Splitter, rules: Spelt) -> pd.DataFrame:
        return judge(census, Prover(splitter.space))

    def introduction(self, task: TaskView) -> str:
        return (
            f"{'UCS' if task.info.is_supervised else 'XCS'} learns a population of rules. "
            "A block is a piece of a rule's condition, cut at "
            "OR. A building block is correct, and is common or growing at the end of its run. "
            f"{task.basis()} {task.introduction}"
        )

    def basis(self, task: TaskView) -> str:
        """Say what it means, in this task, that a block is a building block."""
        return task.basis()

    def recurring(self, parts: pd.DataFrame) -> pd.DataFrame:
        """Choose the parts that are worth showing, the most telling first."""
        return parts[parts["blocks"] > 1]

    def facts(self, task: TaskView) -> dict[str, str]:
        """Describe the learner for the top of the report."""
        settings, kind = task.info.settings, task.info.representation
        if "population_size" not in settings:  # as in an import
            return {}
        if settings.get("representation") in _LEARNERS:  # a table's are all printed as trees
            kind = settings["representation"]
        learner = settings.get("mode", "classic") if kind == "tree" else kind
        if not task.population_acts:
            learner = (
                "the default: values are worked out from remembered transitions, "
                "and the population learns them"
            )
        size = f"N = {settings['population_size']:,} microclassifiers"
        facts = {"Learner": _LEARNERS.get(learner, learner), "Population size": size}
        if learner == "classic" and task.info.function is not None:
            facts["Learner"] = "XCS with trees, which begin as bands of some quantity"
        if task.info.computes:
            facts["Prediction"] = f"computed from the inputs, by {settings['prediction'].upper()}"
        if task.info.is_supervised:
            facts["Learner"] = (
                facts["Learner"].replace("classic XCSGP", "UCS").replace("XCS", "UCS")
            )
        for setting, own in task.info.components.items():
            name = "Learner" if setting == "representation" else setting.capitalize()
            facts[name] = f"{settings.get(setting)}, with the digest {own.digest}"
        return facts


class Lists:
    """The snapshots hold the rules of the ordered lists that a search keeps."""

    name, holders = "the kept lists", "of the kept lists"
    frequency, took_off = "copies kept", "kept since"
    size = Measure("Rules in the kept lists", "macroclassifiers", starts_at_zero=True)

    def judge(self, census: Census, splitter: Splitter, rules: Spelt) -> pd.DataFrame:
        """Find the delivered rules among the blocks, and have the census spell them as they are."""
        series = {(row.action, row.key): row.Index for row in census.series.itertuples()}
        places: dict[int, int] = {}
        for place, (rule, action) in enumerate(rules, 1):
            for block in splitter.split(rule):
                if (action, block.key) in series:  # unless the last snapshot has been removed
                    places.setdefault(series[action, block.key], place)
                    spelling = Spelling(AS_DELIVERED, len(block.text), block.text)
                    census.spellings[block.key] = spelling
        return judge_rules(census, Prover(splitter.space), places)

    def introduction(self, task: TaskView) -> str:
        return (
            "The learner keeps several ordered lists of rules as it searches, and delivers one. "
            "This page shows how that one arose. A block is a rule's condition, and the building "
            f"blocks are those of the delivered rules, but for the last. {self.basis(task)}"
        )

    def basis(self, task: TaskView) -> str:
        return (
            f"A rule decides only the {task.points} that earlier rules leave, "
            "so a building block need not be right on all that it matches."
        )

    def recurring(self, parts: pd.DataFrame) -> pd.DataFrame:
        recurs = (parts["blocks"] > 1) | (parts["runs"] > 1)
        if "folds" in parts:  # a comparison that no fold found again is the most telling of all
            recurs |= parts["folds"].notna()
        order = [name for name in ("folds", "runs") if name in parts]
        return parts[recurs].sort_values(order, ascending=False, kind="stable")

    def facts(self, task: TaskView) -> dict[str, str]:
        return {"Learner": "a search for a short ordered list of rules"}


class Programs(Classifiers):
    """The snapshots hold the generations of a run of genetic programming."""

    holders, frequency = "programs", "programs"
    size = Measure("Distinct meanings", "distinct_meanings", starts_at_zero=True)

    def __init__(self, ancestors_only: bool) -> None:
        if ancestors_only:
            self.size = self.size._replace(title="Ancestors' meanings")
            self.holders = "of the last programs' ancestors"
            self.frequency = "ancestry, in programs"

    def judge(self, census: Census, splitter: Splitter, rules: Spelt) -> pd.DataFrame:
        return judge_programs(census, Prover(splitter.space))

    def introduction(self, task: TaskView) -> str:
        block = "a piece of a program, cut at OR"
        if task.has_terms:
            block = "a term of a program that is multiplied out, without its coefficient"
        return (
            f"Genetic programming evolves a population of programs. A block is {block}. A building "
            f"block thrives at the end of its run, and is not known to be wrong. {task.basis()}"
        )

    def recurring(self, parts: pd.DataFrame) -> pd.DataFrame:
        return parts[(parts["blocks"] > 1) | (parts["runs"] > 1)]


class Sums(Lists):
    """The same, where the answer is a scorecard, or rules that end in formulas."""

    holders = "of the kept models"

    def introduction(self, task: TaskView) -> str:
        model = "formulas" if task.info.ends_in_formulas else "scorecard"
        return (
            f"The learner {task.keeping}. This page shows "
            f"how its {model} arose. A block is a term without its coefficient, or a rule's "
            f"condition, and the building blocks are the delivered model's. {self.basis(task)}"
        )

    def basis(self, task: TaskView) -> str:
        return "A term counts only beside the others of its sum, so none is judged alone."

    def facts(self, task: TaskView) -> dict[str, str]:
        return {"Learner": "a search for short rules and short sums of terms"}


def population_of(info: RunInfo, has_sums: bool = False) -> Classifiers | Lists:
    """Choose how to judge and describe what `info.population` names."""
    if has_sums:
        return Sums()
    if info.population == "programs":
        return Programs(info.settings.get("ancestors_only", False))
    return Lists() if info.population == "lists" else Classifiers()


def delivered(rules: RuleSet | None, policy: SavedPolicy | None) -> RuleList:
    """Return a run's answer, or no rules if it has not ended. A long policy has no `rules`."""
    if rules and rules.rewards:
        return RuleList(rule for each in rules.rewards for rule in each)
    return policy.policy.rules if policy else rules.rule_list if rules else RuleList()


def as_spelt(rules: RuleSet | None, policy: SavedPolicy | None) -> Spelt:
    """Write a run's answer as its snapshots and its births do."""
    scores = rules.odds.scores if rules and rules.odds else None
    whole = delivered(rules, policy)
    lists = (rules and rules.rewards) or (whole and whole.by_control) or [whole]
    return [
        (rule_text(to_text(rule.condition), scores[rule.head] if scores else ""), rule.head)
        if isinstance(rule.head, int)
        else (rule_text(to_text(rule.condition), to_text(*rule.formulas)), action)
        for action, each in enumerate(lists)
        for rule in each
    ]
