"""Say in sentences how a fit did on rows that it had not seen."""

from xcsgp.plain_text import percent
from xcsgp.rules.model import Model
from xcsgp.rundir.fit_record import FitRecord

RANKS_WELL = 0.7  # the AUC from which it is worth a mention


def verdict(model: Model, record: FitRecord) -> list[str]:
    """The first sentence is the estimate."""
    if (figures := record.held_out) is None:
        return ["The table has too few rows to hold any out, so nothing is known of new rows."]
    low, high = map(percent, figures.interval)
    lines = [
        f"Accuracy on held-out rows: {percent(figures.accuracy)} "
        f"(95% interval {low} to {high}; {record.tested_on})."
    ]
    if model.class_weights is None:
        lines.append(f"Always answering the majority class gives {percent(figures.baseline)}.")
    else:
        lines.append(
            f"By the class weights, the mistakes cost {figures.cost:.3g} a row. "
            f"The best single answer costs {figures.baseline_cost:.3g}."
        )
    rival = "the majority class" if model.class_weights is None else "that answer"
    if len(model.rules) == 1:
        lines.append(
            "Within its limits, the search found no rule that explains more than chance would. "
            f"So the rules do not beat {rival}."
        )
    elif not figures.beats_baseline:
        lines.append(f"The rules do not beat {rival} by more than chance.")
        if (figures.auc or 0) >= RANKS_WELL and model.class_weights is None:
            lines.append(
                "Their probabilities do rank the rows. To catch a rare class, give it a weight."
            )
    return lines
