"""Name the long sums of a table's rules, so that each is written out, and counted, once."""

from collections import Counter
from functools import lru_cache

from xcsgp.data.column import Column
from xcsgp.language import Condition, count_nodes
from xcsgp.language.sums import addends, size_of
from xcsgp.language.syntax import Comparison, Expression, Input, operands_of, with_parts
from xcsgp.rules.cards import parsed_score
from xcsgp.rules.odds import Odds
from xcsgp.rules.rule_list import RuleList
from xcsgp.rules.terms import Terms

LONG = 7  # nodes
SHARED = 2  # uses, from which the text of a list prints a long sum under a name


def named_scores(rules: RuleList, inputs: list[Column], least_uses: int) -> dict[Expression, str]:
    uses = _uses(rules)
    sums = [each for each in uses if uses[each] >= least_uses and count_nodes(each) > LONG]
    word = "score"
    while any(column.name.lower().startswith(word) for column in inputs):
        word = f"rule_{word}"
    return {each: f"{word}{number if len(sums) > 1 else ''}" for number, each in enumerate(sums, 1)}


def with_scores(condition: Condition, scores: dict[Expression, str]) -> Condition:
    def named(part: Condition) -> Condition:
        if not isinstance(part, Comparison):
            return part
        sides = (Input(scores[side]) if side in scores else side for side in part[1:])
        return Comparison(part.operator, *sides)

    return with_parts(condition, named)


def printed_size(rules: RuleList, odds: Odds | None = None) -> int:
    """Count the numbers and categories that a list shows, with each named sum once.

    A scorecard shows each score once. What only turns points into chances is not counted.
    """
    if odds is not None:
        return sum(map(_score_size, odds.scores))
    if rules.formulas:
        conditions = sum(size_of(rule.condition) for rule in rules)
        return conditions + sum(Terms.of(formula).size for formula in rules.formulas)
    uses = _uses(rules)
    repeats = sum((uses[each] - 1) * size_of(each) for each in named_scores(rules, [], SHARED))
    return sum(map(size_of, rules.trees)) - repeats


@lru_cache(maxsize=4096)  # each model of a front is measured against those of every fold
def _score_size(score: str) -> int:
    return Terms(addends(parsed_score(score))).size


def _uses(rules: RuleList) -> Counter[Expression]:
    parts = (part for rule in rules for part in operands_of(rule.condition, "AND"))
    return Counter(side for part in parts if isinstance(part, Comparison) for side in part[1:])
