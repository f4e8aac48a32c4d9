"""A function to approximate. A block is a region in which one prediction follows it."""

from collections.abc import Sequence

from bbanalysis.drawing.fits import draw_fit
from bbanalysis.drawing.sheet import Sheet
from bbanalysis.tasks.single_step import WithFormulas
from bbanalysis.tasks.task import Measure, Outcome, OwnFigure
from xcsgp.extraction.formula_figures import true_values
from xcsgp.extraction.formula_rules import population_values
from xcsgp.problems.base import MAX_TABULATED
from xcsgp.rundir import Run
from xcsgp.settings.defaults import OWN_FUNCTION


class OfFunction(WithFormulas):
    rules_title, leads_with_rules = "The fit and its rules", True
    rule_heads = "Formula", "Share of all points", "Mean error on those"
    step_meanings = (
        (
            "Step, learning problem",
            "The learner sees a point, and then the function's value there.",
        ),
        ("Mean error", "The mean distance between a fit and the function."),
    )

    def __init__(self, run: Run) -> None:
        super().__init__(run)
        self.is_sampled = not self.info.domain.has_at_most(MAX_TABULATED)
        title = "Mean error" + " on a sample" * self.is_sampled
        self.measure = Measure(title, "mean_error", is_logarithmic=True)
        caption = "The population is left blank wherever no classifier matches." * (
            not self.keeps_lists
        )
        self.figures = {"fit": OwnFigure(self._draw_fit, "rules", caption)}

    def _title(self) -> str:
        named = self.info.settings["problem"]
        if named not in (None, OWN_FUNCTION) and not self.info.changes:
            return str(named)
        return self.info.function or "a function of your own"

    def group_meaning(self, action: int, payoff: str) -> str:
        return f"where one {'formula' if self.info.computes else 'number'} follows the function"

    def performance(self, runs: Sequence[Outcome]) -> list[str]:
        errors = sorted(map(_last_error, runs))
        low, high = (f"{'~' * self.is_sampled}{errors[end]:.3g}" for end in (0, -1))
        where = "new points" if self.is_sampled else f"all {self.info.domain.size:,} points"
        if len(runs) == 1:
            return [f"The run ends with a mean error of {low} on {where}."]
        return [f"The runs end with mean errors from {low} to {high} on {where}."]

    def result(self, run: Outcome) -> tuple[str, bool]:
        return f"mean error {'~' * self.is_sampled}{_last_error(run):.3g}", False

    def facts(self) -> dict[str, str]:
        facts = super().facts()
        if "Targets" in facts:
            facts["Targets"] = facts["Targets"].replace("at first function;", "at first your own;")
        function = self.info.function
        return facts | ({"Function": function} if function and function != self.title else {})

    def _draw_fit(self, run: Outcome, sheet: Sheet) -> None:
        points, values = true_values(self.run)
        fits = {} if self.keeps_lists else {"the population": population_values(self.run, points)}
        if run.rules:
            rules = run.rules.rule_list
            name = f"the {len(rules)} rules" if len(rules) > 1 else "the one rule"
            fits[name] = rules.predict(points.columns, points.size)
        sheet.figure.set_label(f"Seed {self.run.seed}: the function, its fits and their errors")
        draw_fit(points, values, fits, sheet)


def _last_error(run: Outcome) -> float:
    return float(run.run.metric_arrays()["mean_error"][-1])


task_of = OfFunction
