"""Ask z3 for a point of a domain that satisfies a formula, or for a proof that none does.

Its effort is limited by a count of its own steps, so that an answer does not depend on the machine.
"""

import re
from collections.abc import Callable, Iterator
from fractions import Fraction
from typing import Any, NamedTuple

from xcsgp.interrupts import check_interrupt
from xcsgp.language.domain import Domain
from xcsgp.language.logic import Logic
from xcsgp.language.points import PointSet
from xcsgp.language.syntax import Condition

EFFORT = 200_000  # of z3's steps, for each of its methods
QUESTION_EFFORT = EFFORT // 20  # what it costs to put a question at all
CLAUSES_EFFORT = 10 * EFFORT  # for yes/no variables alone, whose steps are quick
HUGE_COST = 100  # of a step, beyond which only z3's older arithmetic ends in good time

Methods = dict[str, dict[str, Any]]
"""The tactics of z3 to try in turn, each with its options."""


class Search(NamedTuple):
    impossible: bool = False
    """Whether it is proved that there is no such point."""
    point: PointSet | None = None
    """One that was found, and checked with exact arithmetic."""


class Solver:
    """
    >>> from xcsgp.language import parse, parse_ranges, resolve_domain
    >>> solver = Solver(resolve_domain(["x", "y"], parse_ranges(["0..1000000000"])))
    >>> solver.find(parse("x*y = 7 AND x > y")).point.describe(0)
    'x = 7 AND y = 1'
    >>> solver.find(parse("x > 4 AND x + y < 5")).impossible
    True
    """

    def __init__(self, domain: Domain) -> None:
        self.domain, self.logic = domain, Logic(domain)
        self.spent = 0

    def find(self, condition: Condition, effort: int = EFFORT) -> Search:
        return self.search(
            self.logic.formula(condition), lambda point: bool(point.satisfying(condition)), effort
        )

    def search(
        self, formula: str, confirm: Callable[[PointSet], bool], effort: int = EFFORT
    ) -> Search:
        """Look for a point that satisfies a formula, and that `confirm` accepts."""
        methods = _methods(effort, self.logic.step_cost(formula))
        for on_the_grid in (False, True)[: 1 + self.domain.has_reals]:
            script = f"{self.logic.declarations(on_the_grid)}\n(assert {formula})"
            impossible, values = self._solve(script, methods)
            if impossible and not on_the_grid:
                return Search(impossible=True)
            for point in self._near(values) if values else ():
                if confirm(point):
                    return Search(point=point)
        return Search()

    def _solve(self, script: str, methods: Methods) -> tuple[bool, list[Fraction] | None]:
        import z3

        for method, options in methods.items():
            check_interrupt()
            context = z3.Context()  # a fresh one, so that no answer depends on earlier questions
            solver = z3.Tactic(method, context).solver()
            solver.set(ctrl_c=False, **options)
            solver.from_string(script)
            outcome = solver.check()
            self.spent += dict(iter(solver.statistics())).get("rlimit count", 0)
            if outcome == z3.unsat:
                return True, None
            if outcome == z3.sat:
                model = solver.model()
                found = {each.name(): _value(model[each]) for each in model if not each.arity()}
                return False, [
                    found.get(f"x{k}", Fraction()) for k in range(len(self.domain.names))
                ]
        return False, None

    def _near(self, values: list[Fraction]) -> Iterator[PointSet]:
        """Round a real point to more and more decimal places."""
        for more in (0, 3, 6, 12) if self.domain.has_reals else (0,):
            yield PointSet.single(self.domain, values, more)


class Clauses:
    """A question of yes/no variables, which are numbered from 1. A negative number is a negation.

    >>> question = Clauses([[1, 2], [-1, 2]])
    >>> question.solved([1]), question.solved([-2])
    ({1, 2}, None)
    """

    def __init__(self, clauses: list[list[int]]) -> None:
        import z3

        self._solver = z3.SolverFor("QF_FD", z3.Context())
        self._solver.set(ctrl_c=False, rlimit=CLAUSES_EFFORT)
        numbers = sorted({abs(literal) for clause in clauses for literal in clause})
        lines = [f"(declare-const v{number} Bool)" for number in numbers]
        for clause in clauses:
            literals = (f"v{k}" if k > 0 else f"(not v{-k})" for k in clause)
            lines.append(f"(assert (or {' '.join(literals)}))")
        self._solver.from_string("\n".join(lines))

    def solved(self, assumed: list[int]) -> set[int] | None:
        """Return the variables that are true in a solution, unless none is found."""
        import z3

        check_interrupt()
        literals = (z3.Bool(f"v{abs(k)}", self._solver.ctx) for k in assumed)
        signed = [
            each if k > 0 else z3.Not(each) for k, each in zip(assumed, literals, strict=True)
        ]
        if self._solver.check(signed) != z3.sat:
            return None
        return set(map(int, re.findall(r"v(\d+) \(\) Bool\s+true", self._solver.model().sexpr())))


def _methods(effort: int, cost: int) -> Methods:
    """Allow fewer steps to nlsat where they are slow, and keep the other tactic from calling it."""
    general: dict[str, Any] = {"rlimit": effort}
    if cost > HUGE_COST:
        general = {"rlimit": 1 + effort // 10, "arith.solver": 2}
    elif cost > 1:
        general["arith.nl.nra"] = False
    return {"smt": general, "qfnra-nlsat": {"rlimit": 1 + effort // cost}}  # 0 would be no limit


def _value(numeral: Any) -> Fraction:
    import z3

    if z3.is_bool(numeral):
        return Fraction(z3.is_true(numeral))
    return Fraction((numeral.approx(30) if z3.is_algebraic_value(numeral) else numeral).as_string())
