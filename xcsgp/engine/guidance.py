"""Guidance: weigh the parts of the population's good classifiers, for new conditions to reuse.

A part is not pushed for being frequent, since pushing makes it so. It is pushed while the
classifiers that have it err less than those that lack it, which soon ends for a useless one.

A *part* cuts the points in two. A part and its negation are the same part, so a condition can
always take it the way round that holds.

- ternary: a specified bit
- intervals: an interval of at most 60% of an input's range. Its *cut* is the weighted median of
  such intervals' inner bounds.
- trees: one of the 64 most frequent comparisons. Those that match the same rows of the table of
  points are one, in its shortest spelling.

Parts are counted every N/4 steps, and at least 500 apart. That wait doubles twice in a long run.

1. Each classifier with an experience of 3 or more is ranked by its error, among those of like
   experience. Only the rank counts, so the scale of the rewards does not matter.
2. A part's *share* is how many classifiers have it, weighed by numerosity, experience and rank. A
   tree also weighs more the more it matches.
3. Its *evidence* is how much better the classifiers that have it rank than those with other parts.
   Each count keeps 90% of the evidence so far.
4. Its *boost* is half its share for each standard deviation of evidence beyond two, up to 1.

A parent is accurate if its error is below `epsilon_0`. Covering counts as having no accurate
parent. UCS is guided in the same way. With computed predictions, only the offspring of accurate
parents are guided, since a narrowed condition would get too few visits to fit.

- A string or a box without an accurate parent gains parts by their boosts. It loses up to a quarter
  of its others, and gains as many by their shares. Nothing happens while no part has a boost. With
  an accurate parent it only loses.
- A tree without one becomes a conjunction of parts drawn by their boosts, 40% of its own terms, one
  part drawn by share, and new tests of single inputs. With one, four times in five it starts from
  the parent, without crossover or mutation. Then a number from a frequent part is spliced in, or it
  gains parts by their boosts and loses 30% of its terms.

An interval that is lost spans its whole range, and one that is gained ends at the cut. A tree drops
the terms that its others imply on the table. It gets fewer new tests where N per action is below
about 350, so that the population can still cover every point. A new test takes its threshold from a
row near the point, whatever `constants` says.
"""

import numpy as np
from numpy.typing import NDArray

from xcsgp.conditions import interface
from xcsgp.conditions.interface import C, Conditions, Representation
from xcsgp.conditions.parts import Parts
from xcsgp.conditions.rng import Rng
from xcsgp.engine.parameters import Parameters
from xcsgp.engine.population import Population, Records, living_slots
from xcsgp.jit import kernel

SHORTEST_WAIT = 500  # steps between counts
EARLY_COUNTS = 32  # before the wait first doubles
LEAST_EXPERIENCE, FULL_EXPERIENCE = 3, 12
MEMORY = 0.9  # the share of the evidence that outlasts a count
CHANCE_LEVEL = 2.0  # the standard deviations of evidence that earn nothing
LEAST_LACKING = 0.25  # so that the evidence for a part that all have fades, until some lack it
BOOST = 0.5  # what each further one earns, as a multiple of the part's share
LOSS = 0.25  # of any other part, once one is sure to be gained
STRAY_PARTS = 2  # that a condition is taken to have beside the frequent ones, so that none dies out


@kernel
def guide(
    population: Population,
    conditions: Conditions,
    child: int,
    situation: int,
    is_accurate: bool,
    parameters: Parameters,
    rng: Rng,
) -> bool:
    """Let a new condition follow the guide, if the settings ask for that. Tell if it changed."""
    if not (parameters.guided if is_accurate else parameters.guided_narrowing):
        return False
    room = parameters.population_size / len(population.advocates)
    return interface.follow_guide(conditions, child, situation, is_accurate, room, rng)


def steps_to_count(population_size: int, step: int) -> int:
    """Return the steps until the next count. The wait doubles twice in a long run."""
    wait = max(SHORTEST_WAIT, population_size // 4)
    wait <<= min((step // (EARLY_COUNTS * wait)).bit_length(), 2)
    return wait - step % wait


def is_due(population_size: int, step: int) -> bool:
    return steps_to_count(population_size, step - 1) == 1


def count_parts(representation: Representation[C], conditions: C, population: Population) -> None:
    """Bring the parts' shares, evidence and chances up to date. This draws no random number."""
    slots = living_slots(population)
    slots = slots[population.classifiers["experience"][slots] >= LEAST_EXPERIENCE]
    if not len(slots):
        return
    classifiers = population.classifiers[slots]
    merits, excesses = merits_of(classifiers)
    weights = merits * classifiers["numerosity"]
    owners, places, weights, parts = representation.find_parts(conditions, slots, weights)
    counts, sums, shares = (
        np.bincount(places, each, len(parts))
        for each in (None, excesses[owners], weights[owners] / weights.sum())
    )
    # Any part makes a condition narrower, and so more accurate. Only more than that is evidence.
    sums = sums - sums.sum() * counts / max(len(places), 1)
    variances = np.mean(excesses**2) * counts * np.maximum(1 - counts / len(slots), LEAST_LACKING)
    parts["evidence"] = MEMORY * parts["evidence"] + sums
    parts["variance"] = MEMORY**2 * parts["variance"] + variances
    parts["share"] = shares
    _set_chances(parts)


def _set_chances(parts: Parts) -> None:
    deviations = parts["evidence"] / np.sqrt(parts["variance"] + 1e-9)
    parts["boost"] = (BOOST * parts["share"] * (deviations - CHANCE_LEVEL)).clip(0, 1)
    # Nothing is lost until something is known. Gains at `upkeep` would just make up for the losses.
    loss = LOSS * parts["boost"].max()
    shares = parts["share"] + (1 - parts["share"]) * min(STRAY_PARTS / len(parts), 0.5)
    upkeep = loss * shares / (1 - shares + loss * shares + 1e-9)
    parts["gain"] = 1 - (1 - parts["boost"]) * (1 - upkeep)
    parts["loss"] = loss * (1 - parts["gain"])


def merits_of(classifiers: Records) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """Return how good each classifier is, and by how much that exceeds the mean of its peers.

    Peers have like experience, since a young classifier's error is mostly inherited. Only the
    order of their errors counts, so neither the scale of rewards nor noise needs a setting.
    """
    experience, errors = classifiers["experience"], classifiers["error"]
    thirds_of_doublings = (3 * np.log2(experience / FULL_EXPERIENCE)).astype(np.int64)
    peers = np.minimum(experience, FULL_EXPERIENCE) + thirds_of_doublings.clip(0)
    levels = np.unique(errors, return_inverse=True)[1]
    _, ranks, ties = np.unique(
        peers * len(errors) + levels, return_inverse=True, return_counts=True
    )
    sizes = np.bincount(peers)
    ahead = (np.cumsum(ties) - ties / 2)[ranks] - (np.cumsum(sizes) - sizes)[peers]
    surprises = -np.log(ahead / sizes[peers])
    means = np.bincount(peers, surprises)[peers] / sizes[peers]
    trust = np.minimum(experience, FULL_EXPERIENCE) - (LEAST_EXPERIENCE - 1)
    return trust * surprises, trust * (surprises - means)
