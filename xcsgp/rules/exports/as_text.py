"""Rules as plain text, and the remarks that go with every format."""

from xcsgp.data.column import Column
from xcsgp.language import input_names, to_text
from xcsgp.language.spelling import name_text
from xcsgp.language.syntax import operators_in
from xcsgp.plain_text import format_table, one_line, percent
from xcsgp.rules.exports.operators import EXPORTS
from xcsgp.rules.listing import RuleListing
from xcsgp.rules.scores import named_scores, with_scores

SHOWN_DIFFERENCES = 10


def write(listing: RuleListing) -> str:
    rows = [
        [number, rule.action, *listing.shares(number - 1)]
        for number, rule in enumerate(listing.rules, 1)
    ]
    header = ["rule", "answer", "coverage", "accuracy"]
    if listing.environment:
        header[1], width = "action", 4 if listing.environment.maze else 3
        header, rows = header[:width], [row[:width] for row in rows]
    if listing.from_a_table:
        header.append(f"P({'answer' if listing.risk_class is None else listing.risk_class})")
        header += ["recurred"] * bool(listing.resamples)
        for row, rule in zip(rows, listing.rules, strict=True):
            row += [
                percent(listing.chance(rule)),
                *[listing.recurred(rule)] * bool(listing.resamples),
            ]
    # Conditions come last and unpadded, since one can be far longer than the rest.
    figures = format_table(header, rows).split("\n")
    scores = named_scores(listing, least_uses=2) if listing.from_a_table else {}
    texts = [to_text(with_scores(r.condition, scores)) if scores else r.text for r in listing.rules]
    conditions = ["condition", *map(one_line, texts)]
    lines = [f"{start}  {end}" for start, end in zip(figures, conditions, strict=True)]
    lines += [""] * bool(scores) + [
        one_line(f"{name} = {to_text(s)}") for s, name in scores.items()
    ]
    return "\n".join([*lines, "", *_legend(listing), *remarks(listing)])


def _legend(listing: RuleListing) -> list[str]:
    if listing.environment:
        accuracy = ", and accuracy the share of those where the move is a best one"
        what = f"the share of {listing.checked_on} that a rule decides"
        return [f"Coverage is {what}{accuracy * bool(listing.environment.maze)}."]
    lines = ["Coverage and accuracy are on the training rows. P is the estimate for a new row."]
    if listing.resamples and len(listing.rules) > 1:
        lines.append(
            f"Recurred: how many of {listing.resamples} more fits, each without some of the rows, "
            "made much the same comparisons."
        )
    return lines if listing.from_a_table else []


def remarks(listing: RuleListing) -> list[str]:
    lines = ["The first rule that matches gives the answer."] * listing.ordered
    if listing.environment:
        lines += [f"The rules alone: {listing.performance}."] * bool(listing.performance)
    elif score := listing.score:
        balanced = f" (balanced: {score.shown(score.balanced_accuracy)})" * (score.accuracy < 1)
        lines.append(
            f"Accuracy of the rules alone: {score.shown(score.accuracy)}{balanced} "
            f"on {score.grounds}."
        )
        lines += [f"They are wrong at {score.counterexample}."] * bool(score.counterexample)
    elif listing.accuracy is not None:
        lines.append(
            f"Accuracy of the rules alone: {percent(listing.accuracy)} on {listing.checked_on}."
        )
    if listing.difference_count == 0:
        lines.append(f"They give the population's answers on {listing.checked_on}.")
    elif listing.difference_count:
        lines.append(
            f"They differ from the population on {listing.difference_count:,} of "
            f"{listing.checked_on}:"
        )
        for each in listing.differences[:SHOWN_DIFFERENCES]:
            point = ", ".join(
                f"{name_text(name)} = {value}" for name, value in each["input"].items()
            )
            lines.append(
                f"  {point}: the rules say {each['rules']}, the population {each['population']}"
            )
        lines += ["  and more, which --json lists."] * (
            listing.difference_count > SHOWN_DIFFERENCES
        )
    lines += ["A figure with ~ is estimated from that sample."] * listing.sampled
    lines += filter(None, (EXPORTS[operator].remark for operator in used_operators(listing)))
    return [one_line(line) for line in lines + listing.notes]


def used_operators(listing: RuleListing) -> list[str]:
    used = {operator for rule in listing.rules for operator in operators_in(rule.condition)}
    return [operator for operator in EXPORTS if operator in used]


def used_inputs(listing: RuleListing) -> list[Column]:
    used = {name for rule in listing.rules for name in input_names(rule.condition)}
    return [column for column in listing.inputs if column.name in used]
