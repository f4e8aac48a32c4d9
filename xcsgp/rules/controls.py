"""Continuous actions, as the rules that set them are printed and exported."""

from collections.abc import Sequence
from fractions import Fraction

from xcsgp.data.table import Label
from xcsgp.language import to_text
from xcsgp.language.spelling import name_text
from xcsgp.language.syntax import Expression, number, operate
from xcsgp.rules.rule_list import Controls, Rule, RuleList
from xcsgp.rundir.schema import Limits


def controls_text(formulas: Sequence[Expression], names: Sequence[Label]) -> str:
    pairs = zip(names, formulas, strict=True)
    return ", ".join(f"{name_text(str(name))} = {to_text(formula)}" for name, formula in pairs)


def held_within(rules: RuleList, limits: Sequence[Limits]) -> RuleList:
    """Write each action's limits into its formulas, so that an export keeps to them unaided."""

    def held(formula: Expression, ends: Limits) -> Expression:
        for function, end in zip(("max", "min"), ends, strict=True):
            if end is not None:
                formula = operate(function, formula, number(Fraction(repr(end))))
        return formula

    return RuleList(
        Rule(r.condition, Controls(tuple(map(held, r.formulas, limits)))) for r in rules
    )


def limits_text(names: Sequence[Label], limits: Sequence[Limits]) -> list[str]:
    """Say which limits hold, in one sentence or none."""
    ranges = []
    for name, (low, high) in zip(names, limits, strict=False):
        if low is not None and high is not None:
            ranges.append(f"{name} from {low:.15g} to {high:.15g}")
        elif low is not None or high is not None:
            ranges.append(f"{name} " + (f"from {low:.15g}" if high is None else f"to {high:.15g}"))
    return [f"A value beyond its limits is cut to them: {', '.join(ranges)}."] * bool(ranges)
