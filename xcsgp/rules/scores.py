"""Name the long sums of a table's rules, so that each is written out once."""

from collections import Counter

from xcsgp.language import Condition, count_nodes
from xcsgp.language.syntax import Comparison, Expression, Input, Junction, comparisons_in
from xcsgp.rules.listing import RuleListing

LONG = 7  # nodes


def named_scores(listing: RuleListing, least_uses: int) -> dict[Expression, str]:
    uses = Counter(part.left for rule in listing.rules for part in comparisons_in(rule.condition))
    sums = [each for each in uses if uses[each] >= least_uses and count_nodes(each) > LONG]
    word = "score"
    while any(column.name.lower().startswith(word) for column in listing.inputs):
        word = f"rule_{word}"
    return {each: f"{word}{number if len(sums) > 1 else ''}" for number, each in enumerate(sums, 1)}


def with_scores(condition: Condition, scores: dict[Expression, str]) -> Condition:
    if isinstance(condition, Junction):
        return condition._replace(
            operands=tuple(with_scores(c, scores) for c in condition.operands)
        )
    if isinstance(condition, Comparison) and condition.left in scores:
        return condition._replace(left=Input(scores[condition.left]))
    return condition
