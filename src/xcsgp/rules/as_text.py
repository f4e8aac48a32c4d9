"""Rules as plain text, and the remarks that go with every format."""

from xcsgp.data.column import Column
from xcsgp.language import input_names
from xcsgp.language.printer import name_text
from xcsgp.language.syntax import Arithmetic, walk
from xcsgp.plain_text import format_table, one_line, percent
from xcsgp.rules.ruleset import RuleSet

SHOWN_DIFFERENCES = 10


def write(rule_set: RuleSet) -> str:
    rows = [
        [number, rule.action, percent(rule.coverage), percent(rule.accuracy)]
        for number, rule in enumerate(rule_set.rules, 1)
    ]
    # Conditions come last and unpadded, since one can be far longer than the rest.
    figures = format_table(["rule", "answer", "coverage", "accuracy"], rows).split("\n")
    conditions = ["condition", *(one_line(rule.text) for rule in rule_set.rules)]
    lines = [f"{start}  {end}" for start, end in zip(figures, conditions, strict=True)]
    return "\n".join([*lines, "", *remarks(rule_set)])


def remarks(rule_set: RuleSet) -> list[str]:
    lines = ["The first rule that matches gives the answer."] * rule_set.ordered
    if rule_set.accuracy is not None:
        lines.append(
            f"Accuracy of the rules alone: {percent(rule_set.accuracy)} on {rule_set.checked_on}."
        )
    if rule_set.difference_count == 0:
        lines.append(f"They give the population's answers on {rule_set.checked_on}.")
    elif rule_set.difference_count:
        lines.append(
            f"They differ from the population on {rule_set.difference_count:,} of "
            f"{rule_set.checked_on}:"
        )
        for each in rule_set.differences[:SHOWN_DIFFERENCES]:
            point = ", ".join(
                f"{name_text(name)} = {value}" for name, value in each["input"].items()
            )
            lines.append(
                f"  {point}: the rules say {each['rules']}, the population {each['population']}"
            )
        lines += ["  and more, which --json lists."] * (
            rule_set.difference_count > SHOWN_DIFFERENCES
        )
    if divides(rule_set):
        lines.append("Division is exact, and x/0 is 1.")
    return [one_line(line) for line in lines + rule_set.notes]


def divides(rule_set: RuleSet) -> bool:
    nodes = (node for rule in rule_set.rules for node in walk(rule.condition))
    return any(isinstance(node, Arithmetic) and node.operator == "/" for node in nodes)


def used_inputs(rule_set: RuleSet) -> list[Column]:
    used = {name for rule in rule_set.rules for name in input_names(rule.condition)}
    return [column for column in rule_set.inputs if column.name in used]
