"""Say in sentences how a fit did on rows that it had not seen."""

from xcsgp.plain_text import percent, quoted_argument
from xcsgp.rules.models import ClassModel
from xcsgp.rundir.fit_record import FitRecord, HeldOut, PopulationHeldOut

RANKS_WELL = 0.7  # the AUC from which it is worth a mention
FEW = 0.05  # of the rows, that a population may leave unmatched without advice
GIVEN_AWAY = 0.02  # of the mistakes without any rule, that one column may leave


def verdict(model: ClassModel, record: FitRecord) -> list[str]:
    """The first line is the finding: the estimate, or that there is no rule."""
    if (figures := record.held_out) is None:
        return ["The table has too few rows to hold any out, so nothing is known of new rows."]
    first, whose = (
        record.population or figures,
        f" of {model.population_name}" * bool(model.learner),
    )
    low, high = map(percent, first.interval)
    lines = [
        f"Accuracy{whose} on held-out rows: {percent(first.accuracy)} "
        f"(95% interval {low} to {high}; {record.tested_on})."
        + f" It speaks for {figures.speaks_for}."
        * bool(figures.speaks_for),
        *figures.remarks,
        *(_beside_the_rules(model, record.population, figures) if record.population else ()),
    ]
    if model.class_weights is None:
        lines.append(f"Always answering the majority class gives {percent(figures.baseline)}.")
    else:
        mistakes = "rules' mistakes" if model.learner else "mistakes"
        lines.append(
            f"By the class weights, the {mistakes} cost {figures.cost:.3g} a row. "
            f"The best single answer costs {figures.baseline_cost:.3g}."
        )
    rival = "the majority class" if model.class_weights is None else "the best single answer"
    if len(model.rules) == 1 and not model.learner:
        finding = (
            "Within its limits, the search found no rule that explains more than chance would. "
            f"So the rules do not beat {rival}."
        )
        return [finding, *lines]
    if not figures.beats_baseline:
        lines.append(f"The rules do not beat {rival} by more than chance.")
        if (figures.auc or 0) >= RANKS_WELL and _misses_a_class(model, figures):
            lines.append(
                "Their probabilities do rank the rows. To catch a rare class, give it a weight."
            )
    return lines + _leaks(model)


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


def why_chosen(model: ClassModel) -> str | None:
    """Explain the choice, if a smaller model of the front is as accurate."""
    if model.learner:
        return (
            f"The marked model is the list that was drawn from {model.population_name}. "
            "The others have only its first rules."
        )
    rows = model.front_rows()
    place = [row["chosen"] for row in rows].index(True)
    key = "test_accuracy" if rows[place]["test_accuracy"] is not None else "train_accuracy"
    if not (rivals := [row for row in rows[:place] if row[key] >= rows[place][key]]):
        return None
    return (
        f"Model {rivals[0]['model']} is smaller, and no less accurate"
        f"{' on held-out rows' * (key == 'test_accuracy')}. The marked one was chosen because its "
        "probabilities fit the training rows better, even after it pays for its size. "
        "If only the answers matter, take the smaller."
    )


def _misses_a_class(model: ClassModel, figures: HeldOut) -> bool:
    recalls = (figures.recall(label) for label in range(len(model.classes)))
    return model.class_weights is None and any(r is not None and r < 0.5 for r in recalls)


def _leaks(model: ClassModel) -> list[str]:
    """A column that settles the label alone was often filled in after the label was known."""
    mistakes = 1 - model.choose(1).train_accuracy
    for number in range(2, len(model.front) + 1) if len(model.columns) > 1 else ():
        each = model.choose(number)
        if len(each.used_columns) == 1 and 1 - each.train_accuracy <= GIVEN_AWAY * mistakes:
            name = each.used_columns[0].name
            return [
                f"One column, {name}, gives the label away. If it is known only once the label "
                f"is, leave it out with --ignore {quoted_argument(name)}. If it names subjects, "
                "give it to --group."
            ] * (each.used_columns[0] in model.used_columns)
    return []
