"""Pick, from the lists and scorecards that a search came by, a few from smallest to best."""

from xcsgp.search.classes.scorecards import Scorecard
from xcsgp.search.drafts import Draft
from xcsgp.search.history import Found
from xcsgp.search.objectives.likelihood import Likelihood
from xcsgp.search.ordering import peeled
from xcsgp.search.search import SIZES

MISTAKE_BITS = 8.0  # a list that must be short is better spent on answers than on probabilities

Answer = Draft | Scorecard


def front_of(chosen: Answer, others: list[Answer], likelihood: Likelihood) -> Found[Answer]:
    """Each is larger than the last and, unless it is the chosen one, makes fewer mistakes."""
    front: list[Answer] = [Draft(likelihood)]
    mistakes = {
        each: likelihood.mistakes(each.totals) if isinstance(each, Draft) else each.mistakes
        for each in (*front, chosen, *others)
    }
    for size in sorted({*SIZES, chosen.size}):
        fitting = front[-1], *(each for each in others if each.size <= size)
        best = min(fitting, key=lambda each: each.cost + MISTAKE_BITS * mistakes[each])
        if size == chosen.size:
            best = chosen
        elif (wrong := mistakes[best]) >= mistakes[front[-1]]:
            continue
        elif isinstance(best, Draft):
            mistakes[best := peeled(best)] = wrong
        kept = [each for each in front if each.size < best.size]
        if chosen in kept or chosen not in front:
            front = [*kept, best]
    return Found(chosen, front)
