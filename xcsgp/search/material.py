"""What a search builds its rules from: the columns, the allowed functions, and given blocks."""

import math
from collections.abc import Collection, Iterable, Iterator
from dataclasses import replace

import numpy as np

from xcsgp.data.table import Table
from xcsgp.errors import ConditionError, DomainError, SettingsError
from xcsgp.language import Condition, input_names, matches, parse
from xcsgp.language.columns import Columns
from xcsgp.language.syntax import (
    Comparison,
    Not,
    cell_test,
    comparisons_in,
    is_among,
    is_threshold,
    operands_of,
    without_not,
    words_of,
)
from xcsgp.rules.rule_list import Rule
from xcsgp.search.clock import Clock
from xcsgp.search.columns import as_quantity, plain_quantities
from xcsgp.search.drafts import Conjunction, Descent, Draft
from xcsgp.search.formulas import Audition, Formulas
from xcsgp.search.objectives.base import Objective
from xcsgp.search.proposals import Aim, Proposer
from xcsgp.search.quantities import Cut, Quantity
from xcsgp.search.sums import SumFitter
from xcsgp.settings import Settings


class Material:
    def __init__(
        self,
        table: Table,
        objective: Objective,
        settings: Settings,
        rng: np.random.Generator,
        arithmetic: bool = True,
        earlier: Iterable[Condition] = (),
        more: Iterable[Quantity] = (),
        barred: Collection[str] = (),
    ) -> None:
        """The arithmetic of `earlier` conditions is offered again, at its usual price.

        No rule may read the `barred` columns, though a sum of terms may.
        """
        self.table, self.objective = table, objective
        self.columns = table.exact
        blocks = read_blocks(settings)
        parts = list(dict.fromkeys(part for block in blocks for part in comparisons_in(block)))
        # The user chose these, and not the search, so they pay only to be told apart.
        quantities = [self._given(part, math.log2(len(parts))) for part in parts]
        quantities += [*plain_quantities(table, arithmetic), *more]
        open_columns = [column for column in table.columns if column.name not in barred]
        clock, plain = Clock(), table.with_inputs(open_columns).for_arithmetic()
        fitter = SumFitter(plain, clock, objective) if arithmetic else None
        if fitter and fitter.terms:
            formulas = Formulas(plain, fitter, settings.arithmetic)
            known = [*parts, *(part for each in earlier for part in comparisons_in(each))]
            quantities += formulas.read(known) + self._found(formulas, settings, rng)
        else:
            fitter = None
        self.quantities = [each for each in dict.fromkeys(quantities) if each.cuts]
        quantities = [each for each in self.quantities if each.columns.isdisjoint(barred)]
        self.proposer = Proposer(objective, quantities, fitter, clock, rng)
        clauses = (clause for block in blocks for clause in operands_of(block, "OR"))
        self.blocks = list(filter(None, map(self._conjunction, clauses)))

    def as_before(self, rule: Rule) -> Conjunction | None:
        """Take up a rule of an earlier search, on these rows."""
        found = self._conjunction(rule.condition)
        return found and found._replace(descent=Descent(rule=rule))

    def _found(
        self, formulas: Formulas, settings: Settings, rng: np.random.Generator
    ) -> list[Quantity]:
        """Search for formulas whose best cut saves much, in a list that has no rule yet."""
        objective, nothing = self.objective, Draft(self.objective)
        scanner = Proposer(objective, [], formulas.fitter, Clock(), rng)
        aim, anywhere = Aim.at(nothing, 0), Conjunction.of((), objective)

        def score(quantity: Quantity) -> float:
            return (scanner.best_cut_of(quantity, aim, anywhere) or [-math.inf])[0]

        gains = objective.gains(nothing.totals, nothing.deciding, int(nothing.losses.argmax()), rng)
        fitted = scanner.fitted(gains, anywhere.rows, None, nothing, settings.max_nodes)
        audition = Audition(score, gains, [fitted] if fitted else [], nothing.cost)
        return formulas.found(audition, settings.search_effort)

    def _conjunction(self, condition: Condition) -> Conjunction | None:
        """Return the cuts that match the rows which a condition does, as far as there are any."""
        parts = [part for part in operands_of(condition, "AND") if isinstance(part, Comparison)]
        cuts = [cut for part in parts for cut in self._cheapest_cuts(part)]
        return Conjunction.of(cuts, self.objective) if cuts else None

    def _cheapest_cuts(self, part: Comparison) -> list[Cut]:
        """A list of words may be the spelling of several cuts, which each bar one word."""
        if cut := min(self._cuts(part), key=_price, default=None):
            return [cut]
        if len(listed := words_of(part.right)) < 2:
            return []
        (name,) = input_names(part)
        words = next(each.categories for each in self.table.columns if each.name == name)
        barred = (word for word in words if (word in listed) != (part.operator == "="))
        return [
            cut for word in barred for cut in self._cheapest_cuts(is_among(name, [word], False))
        ]

    def _cuts(self, part: Comparison) -> Iterator[Cut]:
        rows, names = matches(part, self.columns, len(self.table)), frozenset(input_names(part))
        count = np.count_nonzero(rows)
        for each in (each for each in self.proposer.quantities if each.columns == names):
            for above, below in ((False, count), (True, len(each.order) - count)):
                cut = Cut(each, int(each.stops.searchsorted(below)), above)
                if cut.place < each.cuts and np.array_equal(cut.rows, rows):
                    yield cut

    def _given(self, part: Comparison, bits: float) -> Quantity:
        table = self.table if cell_test(part) or is_threshold(part) else self.table.for_arithmetic()
        columns = table.exact
        holds, fails = (matches(each, columns, len(table)) for each in (part, Not(part)))
        return replace(as_quantity(part, holds, ~(holds | fails), bits), is_given=True)


def read_blocks(settings: Settings, columns: Columns | None = None) -> list[Condition]:
    """Parse the setting `blocks`. If there are `columns`, check that the blocks can read them."""
    blocks = []
    for text in settings.blocks:
        try:
            blocks.append(without_not(parse(text)))
            if columns is not None:
                matches(blocks[-1], columns)
        except (ConditionError, DomainError) as error:
            raise SettingsError(f"the block '{text}' cannot be used: {error}") from None
    return blocks


def _price(cut: Cut) -> float:
    return cut.quantity.bits + cut.quantity.prices[cut.place]
