"""Rules as plain text, and the remarks that go with every format."""

from xcsgp.data.column import Column
from xcsgp.language import input_names
from xcsgp.language.spelling import name_text
from xcsgp.language.syntax import operators_in
from xcsgp.plain_text import format_table, one_line, percent
from xcsgp.rules.exports.operators import EXPORTS
from xcsgp.rules.listing import RuleListing

SHOWN_DIFFERENCES = 10


def write(listing: RuleListing) -> str:
    rows = [
        [number, rule.action, *listing.shares(number - 1)]
        for number, rule in enumerate(listing.rules, 1)
    ]
    # Conditions come last and unpadded, since one can be far longer than the rest.
    figures = format_table(["rule", "answer", "coverage", "accuracy"], rows).split("\n")
    conditions = ["condition", *(one_line(rule.text) for rule in listing.rules)]
    lines = [f"{start}  {end}" for start, end in zip(figures, conditions, strict=True)]
    return "\n".join([*lines, "", *remarks(listing)])


def remarks(listing: RuleListing) -> list[str]:
    lines = ["The first rule that matches gives the answer."] * listing.ordered
    if score := listing.score:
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
