"""Choose between a searched list, a scorecard, and TRUE alone."""

import math
from dataclasses import replace

import numpy as np

from xcsgp.search import prices
from xcsgp.search.classes.front import MISTAKE_BITS, Answer, front_of
from xcsgp.search.classes.scorecards import FEW_CLASSES, SURE, Scorecard
from xcsgp.search.classes.search import ClassSearch
from xcsgp.search.drafts import Conjunction, Draft
from xcsgp.search.history import Found
from xcsgp.search.judge import Judge
from xcsgp.search.ordering import peeled
from xcsgp.search.revising import Reviser
from xcsgp.search.search import SIZES
from xcsgp.search.terms.fitting import is_test
from xcsgp.search.terms.pricing import Pricing
from xcsgp.search.terms.stock import Stock

ROUNDS = 8  # of a scorecard, at an effort of 1
STRICTER = 2, 5, 15  # times the prices, for the smaller scorecards of the front
SMALL_SIZE, SMALL_LENIENCY, LARGE_LENIENCY = 12, 0.6, 0.5
IMITATING = 0.25  # of a scorecard's terms
NEARLY_ALL = 0.95  # of what a scorecard saves, with which a list of half its size is preferred
LUCK, MOST_SPARE = 2.0, 5  # bits, that each of a few more numbers of a scorecard gains by luck


def find_lists(search: ClassSearch, given: list[Conjunction], stock: Stock) -> Found[Answer]:
    proposer, judge, nothing = search.proposer, search.judge, search.nothing
    if not (stock.quantities and judge.rules and judge.nodes >= 3):
        return Found(nothing, [nothing])
    cards = _scorecards(search, stock)
    if cards and not cards[0].is_a_list:
        search.rival, search.rival_bits = cards[0], _length(cards[0])
    stages = _stages(cards[0]) if cards else 1
    best = search.best_list(given, stages) if proposer.quantities else nothing
    # The discount for many classes is only for tables in which something has been found.
    lengths = [judge.undiscounted(each, each.cost) for each in search.seen.values() if each.rules]
    lengths += map(_undiscounted, cards)
    cards = [each for each in cards if not each.is_a_list]
    if min(lengths, default=math.inf) >= nothing.cost:
        return Found(nothing, [nothing])
    chosen: Answer
    if search.rival and _wins(search.rival, best, judge):
        chosen = search.rival.extended().polished()
    else:
        chosen = best = peeled(_polished(_settled(best, Reviser(proposer, judge)), search))
        if not best.rules:
            return Found(nothing, [nothing])
    search.chosen = chosen
    lists = _other_sizes(chosen, search, stock.arithmetic) if proposer.quantities else []
    return front_of(chosen, [*cards, *lists], search.likelihood)


def _scorecards(search: ClassSearch, stock: Stock) -> list[Scorecard]:
    """Return the best scorecard, and then some smaller ones."""
    likelihood, judge = search.likelihood, search.judge
    if judge.rules < likelihood.kinds - 1 or not (stock.arithmetic or stock.directions):
        return []
    reading = prices.SCORE_READING * likelihood.weights.sum() / (likelihood.kinds - 1)
    card = Scorecard.start(Pricing(stock, reading, judge.nodes, likelihood.share), likelihood)
    for card in card.improved(max(round(ROUNDS * search.effort), 2)):  # noqa: B020
        search.history.note([card if card.quantities else search.nothing])
    cards = [card]
    for times in STRICTER[: 1 if likelihood.kinds > FEW_CLASSES else None]:
        cards.append(cards[-1].smaller(times))
    return [each for each in cards if each.quantities]


def _stages(card: Scorecard) -> int:
    """A list deserves a longer search where the scorecard seems to be imitating rules.

    Its terms then multiply tests, or else leave hardly any doubt.
    """
    products = [term for term in card.terms if len(term) > 1 and term[0].is_test]
    many = IMITATING * len(card.terms)
    if card.is_sure or sum(map(is_test, products)) > many:
        return 3
    is_nearly_exact = card.doubt < SURE and card.likelihood.kinds <= FEW_CLASSES
    return 1 + (len(products) > many or (is_nearly_exact and bool(products)))


def _wins(card: Scorecard, draft: Draft, judge: Judge) -> bool:
    is_shorter = _length(card) + card.pricing.reading * (card.size - draft.size) < judge.bits(draft)
    return is_shorter and not _says_as_much(draft, card)


def _says_as_much(draft: Draft, card: Scorecard) -> bool:
    """A card's prices are the lower, so it could win by copying rules and adding a lucky term."""
    spare, null = card.size - draft.size, Draft(card.likelihood).cost
    if not card.likelihood.mistakes(draft.totals) and spare >= -len(draft.cuts):
        return True
    if spare >= draft.size and null - draft.cost >= NEARLY_ALL * (null - _cost(card)):
        return True
    is_copy = all(each.columns <= draft.columns for each in card.quantities)
    luck = _cost(card) - card.cost + LUCK * min(spare, MOST_SPARE)
    return spare >= 0 and draft.cost <= card.cost + luck * (1 if is_copy else 0.3)


def _length(card: Scorecard) -> float:
    """Put a scorecard on the price of a list, which pays for its chances and not to be read."""
    return _cost(card) + card.price - card.pricing.reading * card.size


def _cost(card: Scorecard) -> float:
    return card.cost + len(card.sums) * math.log2(card.likelihood.weights.sum())


def _undiscounted(card: Scorecard) -> float:
    constants = len(card.sums) * math.log2(card.likelihood.weights.sum()) / 2
    terms = sum(card.pricing.full_bits(each.terms) for each in card.sums.values())
    return card.cost + constants + terms


def _settled(draft: Draft, reviser: Reviser) -> Draft:
    """Choose between quantities that part the rows equally well."""
    for quantity in draft.quantities:
        draft = reviser.with_a_plainer_quantity(draft, quantity)
    for place in range(len(draft.rules) if draft.objective.kinds > 2 else 0):
        draft = reviser.with_wider_margins(draft, place)
    return draft


def _polished(draft: Draft, search: ClassSearch) -> Draft:
    """Where rules are limited or classes weighed, the likelihood alone misplaces the cuts."""
    judge = replace(search.judge, mistake_bits=MISTAKE_BITS, size=draft.size)
    if len(draft.rules) == judge.rules:
        search.allow(0.2)
        return search.improved(draft, judge)
    reviser = Reviser(search.proposer, judge)
    for place in range(len(draft.rules) if np.ptp(search.likelihood.costs) else 0):
        draft = reviser.with_tuned_constants(draft, place)
    return draft


def _other_sizes(chosen: Answer, search: ClassSearch, arithmetic: bool) -> list[Draft]:
    """Return small plain lists, a larger one at a lower price, and all that were seen."""
    lists, proposer = [search.nothing], search.proposer
    proposer.is_plain = True
    for size in (size for size in SIZES if size <= SMALL_SIZE and size < chosen.size):
        judge = replace(search.judge, size=size, mistake_bits=MISTAKE_BITS, leniency=SMALL_LENIENCY)
        # Without arithmetic the main search is quick, and these are what was asked for.
        search.allow(0.01 if arithmetic else 0.5)
        lists.append(search.restarted(judge.best(lists[-1], *search.seen.values()), judge))
    proposer.is_plain = False
    if isinstance(chosen, Draft):
        search.allow(0.1)
        lists.append(search.improved(chosen, replace(search.judge, leniency=LARGE_LENIENCY), 1))
    return [*lists, *search.seen.values()]
