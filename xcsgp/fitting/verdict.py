"""Say in sentences how a fit did on rows that it had not seen."""

from collections.abc import Mapping

from xcsgp.plain_text import amount, percent, quoted_argument
from xcsgp.rules.models import ClassModel, Model
from xcsgp.rules.models.numbers import LEVEL
from xcsgp.rules.terms import Terms
from xcsgp.rundir.fit_record import FitRecord, HeldOut, NumberHeldOut, PopulationHeldOut

RANKS_WELL = 0.7  # the AUC from which it is worth a mention
FEW = 0.05  # of the rows, that a population may leave unmatched without advice
GIVEN_AWAY = 0.02  # of the mistakes or the variance without any rule, that one column may leave
EXACT = 1e-9  # of the variance, that rounding may leave
DRIFTED = -0.1  # the R² of the earlier rows' mean, from which it needs explaining
TOO_NARROW = 0.05  # by which intervals must miss their level, for a warning


def verdict(model: Model, record: FitRecord) -> list[str]:
    """The first line is the finding: the estimate, or that there is no rule."""
    ending = [*_directions(model, record.directions), *([] if record.rules_file else _leaks(model))]
    if (figures := record.held_out) is None:
        nothing = "The table has too few rows to hold any out, so nothing is known of new rows."
        if record.rules_file:
            nothing = (
                f"These rules come from {record.rules_file}. Their figures are on this table, and "
                "hold for new rows only if the rules were made without it."
            )
        return [nothing, *ending]
    lines = figure_lines(model, figures, record.tested_on or "", record.population)
    if model.first_choice and figures.split != "test":
        lines.append(
            "The folds preferred a smaller model to the search's choice. So that this does not "
            "flatter these figures, each fold tested the model that the other folds preferred. "
            "They may thus be worse than the marked model's in the table of sizes."
        )
    if isinstance(figures, NumberHeldOut) and figures.loses_to_line:
        lines += [
            f"A formula can only step at a date, where the line has a slope. If {model.label} has "
            f"a trend, add a column that counts the days of {column.name}."
            for column in model.columns
            if column.kind == "date"
        ][:1]
    loses = "The formulas do not beat the mean"
    if isinstance(model, ClassModel):
        rival = "the majority class" if model.class_weights is None else "the best single answer"
        loses = f"The rules do not beat {rival}"
    if not model.used_columns and not (model.learner or record.rules_file):
        finding = (
            "Within its limits, the search found no rule that explains more than chance would."
        )
        if model.first_choice:
            finding = "The rules that were found did worse in the folds than no rule at all."
        return [f"{finding} So t{loses[1:]}.", *lines, *ending]
    if not figures.beats_baseline:
        lines.append(f"{loses} by more than chance.")
        if isinstance(figures, HeldOut) and _only_ranks(model, figures):
            lines.append(
                "Their probabilities do rank the rows. To catch a rare class, give it a weight."
            )
    return lines + ending


def figure_lines(
    model: Model,
    figures: HeldOut | NumberHeldOut,
    tested_on: str,
    population: PopulationHeldOut | None = None,
    rows: str = "held-out rows",
) -> list[str]:
    """Tell the lead figure, which rows it speaks for, and how its rivals did."""
    if isinstance(figures, NumberHeldOut):
        ends = [r2_text(end) for end in figures.interval or ()]
        lead, rest = f"R² on {rows}: {r2_text(figures.r2)}", _of_numbers(figures, rows)
    else:
        assert isinstance(model, ClassModel)
        first, whose = population or figures, f" of {model.population_name}" * bool(population)
        ends, lead = [*map(percent, first.interval)], f"Accuracy{whose} on {rows}: "
        lead, rest = lead + percent(first.accuracy), _of_classes(model, figures, population)
    interval = f"95% interval {' to '.join(ends)}; " * bool(ends)
    scope = f" It speaks for {figures.speaks_for}." * bool(figures.speaks_for)
    return [f"{lead} ({interval}{tested_on}).{scope}", *figures.remarks, *rest]


def r2_text(r2: float | None) -> str:
    """Print R² with the digits that it takes to tell it from 1.

    >>> r2_text(0.87149), r2_text(0.99996), r2_text(1 - 1e-15), r2_text(-0.0001), r2_text(-12345.6)
    ('0.871', '0.99996', '1.000', '0.000', '-12,346')
    """
    if r2 is None or r2 < -10:
        return "-" if r2 is None else amount(r2)
    places = next((k for k in range(3, 10) if round(r2, k) != 1), 3)
    return f"{r2:z.{places}f}"


def why_chosen(model: Model, figures: HeldOut | NumberHeldOut | None) -> str | None:
    """Explain the choice, if it is not the search's or a smaller model seems as good."""
    rows = model.front_rows()
    place = [row["chosen"] for row in rows].index(True)
    if isinstance(model, ClassModel):
        figure, loss = "accuracy", "test_log_loss"
        both = f"{'cost' if model.class_weights else 'accuracy'} and log loss"
        reason = "its probabilities fit the training rows better, even after it pays for its size."
        reason += " If only the answers matter, take the smaller."
    else:
        figure, loss, both = "r2", "test_mean_error", "R² and mean error"
        is_logged = any(Terms.of(each).is_exponent for each in model.rule_list.formulas)
        fitted = "logarithms of the training labels" if is_logged else "training rows"
        reason = f"it fits the {fitted} better, even after it pays for its size."
    if model.first_choice:
        return (
            f"The training rows alone gave model {model.first_choice}. The marked one is smaller, "
            f"and did better in the folds, in both {both}."
        )
    if model.learner:
        return (
            f"The marked model is the list that was drawn from the {model.learner.upper()} "
            "population. The others have only its first rules."
        )
    own = rows[place]
    key = f"test_{figure}" if (is_tested := own[loss] is not None) else f"train_{figure}"
    is_weighted = getattr(model, "class_weights", None) is not None
    if is_weighted and not is_tested:
        return None

    def cost(row: Mapping[str, float]) -> float:
        return row["test_cost"] if is_weighted else -row[key]

    if not (rivals := [row for row in rows[:place] if cost(row) <= cost(own)]):
        return None
    if better := [r for r in rivals if is_tested and cost(r) < cost(own) and r[loss] < own[loss]]:
        if figures is not None and figures.split != "test":
            return (
                f"Model {better[0]['model']} has better figures only since a few of the marked "
                "model's predictions lie far outside the labels' range."
            )
        return (
            f"Model {better[0]['model']} is smaller, and did better on the test rows in both "
            f"{both}. The training table did not show that, and the test rows have no say in the "
            "choice, so that their figure stays honest."
        )
    return (
        f"Model {rivals[0]['model']} is smaller, and "
        f"{'costs no more' if is_weighted else 'no less accurate'}"
        f"{' on held-out rows' * is_tested}. The marked one was chosen because {reason}"
    )


def _of_numbers(figures: NumberHeldOut, rows: str) -> list[str]:
    def beside(r2: float | None, error: float | None) -> str:
        return f"R² {r2_text(r2)} and a mean error of {amount(error or 0)}"

    lines = [
        f"The mean error is {amount(figures.mean_error)}. Always answering the mean gives "
        f"{beside(figures.baseline_r2, figures.baseline_mean_error)}."
    ]
    if figures.split == "time" and figures.baseline_r2 < DRIFTED:
        lines.append(
            "That is below 0 since the level moves over time: R² sets every answer against the "
            "later rows' own mean, which no fit knew."
        )
    if figures.line_r2 is not None:
        lines.append(
            "A straight line on all the columns gives "
            + beside(figures.line_r2, figures.line_mean_error)
            + ", which is the better R² by more than chance" * figures.loses_to_line
            + "."
        )
    is_narrow = figures.coverage_interval[1] < LEVEL and figures.coverage < LEVEL - TOO_NARROW
    held = f"The {LEVEL:.0%} intervals held {percent(figures.coverage)} of the {rows}"
    return [*lines, held + ", so they are too narrow for such rows" * is_narrow + "."]


def _of_classes(
    model: ClassModel, figures: HeldOut, population: PopulationHeldOut | None
) -> list[str]:
    lines = _beside_the_rules(model, population, figures) if population else []
    if model.class_weights is None:
        return [*lines, f"Always answering the majority class gives {percent(figures.baseline)}."]
    mistakes = "rules' mistakes" if model.learner else "mistakes"
    return [
        *lines,
        f"By the class weights, the {mistakes} cost {figures.cost:.3g} a row. "
        f"The best single answer costs {figures.baseline_cost:.3g}.",
    ]


def _beside_the_rules(
    model: ClassModel, population: PopulationHeldOut, rules: HeldOut
) -> list[str]:
    lines = []
    if model.class_weights is not None:
        lines.append(
            f"By the class weights, the population's mistakes cost {population.cost:.3g} a row."
        )
    if population.unmatched:
        remedy = " More general conditions or a larger population_size would leave fewer."
        lines.append(
            f"No classifier matched {population.unmatched:,} of the held-out rows, which got "
            "the best single answer." + remedy * (population.unmatched > FEW * population.rows)
        )
    low, high = map(percent, rules.interval)
    return [
        *lines,
        f"Accuracy of the rules drawn from the population: {percent(rules.accuracy)} "
        f"({low} to {high}, on the same rows). The saved model, predict and the exports use these "
        "rules, and not the population.",
    ]


def _only_ranks(model: Model, figures: HeldOut) -> bool:
    recalls = map(figures.recall, range(len(figures.confusion)))
    misses_a_class = any(recall is not None and recall < 0.5 for recall in recalls)
    is_weighted = getattr(model, "class_weights", None) is not None
    return (figures.auc or 0) >= RANKS_WELL and misses_a_class and not is_weighted


def _directions(model: Model, directions: Mapping[str, int]) -> list[str]:
    subject = f"the predicted {model.label}"
    if isinstance(model, ClassModel):
        subject = f"the chance that {model.label} is {model.classes[-1]}"
    claims = [
        f"never {never} as {' or '.join(names)} rises"
        for sign, never in ((1, "falls"), (-1, "rises"))
        if (names := [name for name in directions if directions[name] == sign])
    ]
    return [f"As was asked, {subject} {', and '.join(claims)}."] * bool(claims)


def _leaks(model: Model) -> list[str]:
    """A column that settles the label alone was often filled in after the label was known."""
    figure = "train_accuracy" if isinstance(model, ClassModel) else "train_r2"
    without = 1 - (model.lists[0].figures.get("train_accuracy") or 0)
    for each in model.lists if len(model.columns) > 1 else ():
        used, left = each.rule_list.used(model.columns), 1 - (each.figures[figure] or 0)
        if len(used) == 1 and left <= GIVEN_AWAY * without:
            name = used[0].name
            return [
                f"One column, {name}, gives the label away. If it is known only once the label "
                f"is, leave it out with --ignore {quoted_argument(name)}. If it names subjects, "
                "give it to --group."
            ] * (used[0] in model.used_columns)
    is_exact = 1 - (model.chosen.figures.get("train_r2") or 0) <= EXACT
    return [
        "On the training rows the label follows exactly from the columns. If it was calculated "
        "from some of them, leave those out with --ignore."
    ] * (is_exact and len(model.used_columns) > 1)
