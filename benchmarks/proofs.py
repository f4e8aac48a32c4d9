"""Check the analyzer's claims on domains too large to enumerate.
docs/results.md has the results.

uv run python -m benchmarks.proofs [--targets 200] [--seed 1] [--jobs J]

The check shares only the parser with the product. It evaluates in Python's integers, and searches
the boundaries of the target and of each claimed block by halving.
"""

import argparse
import operator
import random
import tempfile
import time
from collections import Counter
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

import bbanalysis
import xcsgp
from benchmarks.measuring import print_table
from xcsgp.language import parse, syntax

PROBLEMS = 20_000
LINES = 150  # that are searched across the target's boundary; a tenth as many for each block

_SIGNS = {
    **{
        "+": operator.add,
        "-": operator.sub,
        "*": operator.mul,
        "%": lambda a, b: a % b if b else a,
    },
    **{"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge},
    **{"=": operator.eq, "!=": operator.ne, "abs": abs, "min": min, "max": max},
}

Point = tuple[int, ...]


def function_of(node: object) -> Callable[[Point], object]:
    parts = list(map(function_of, syntax.children(node)))
    match node:
        case syntax.Input(name):
            return operator.itemgetter(int(name[1:]))
        case syntax.Number(value) | syntax.Truth(value=value):
            return lambda point: value
        case syntax.Minus():
            return lambda point: -parts[0](point)
        case syntax.Power(_, exponent):
            return lambda point: parts[0](point) ** exponent
        case syntax.Not():
            return lambda point: not parts[0](point)
        case syntax.Junction(word):
            join = all if word == "AND" else any
            return lambda point: join(part(point) for part in parts)
    sign = _SIGNS[node.operator]
    return lambda point: sign(*[part(point) for part in parts])


def random_target(rng: random.Random, linear: bool) -> tuple[str, int, int, int]:
    """Return a target that holds on 5% to 95% of its domain, with its inputs and range."""
    while True:
        inputs = rng.randint(2, 4)
        width = min(round(10 ** (rng.uniform(6, 18) / inputs)) + 1, int(10 ** (18 / inputs)))
        low = rng.choice([0, -(width // 2)])
        sample = [tuple(rng.randrange(low, low + width) for _ in range(inputs)) for _ in range(200)]
        atoms = [_atom(rng, inputs, linear or k > 0, sample) for k in range(rng.choice([1, 1, 2]))]
        text = rng.choice([" AND ", " OR "]).join(atoms)
        holds = sum(map(function_of(parse(text)), sample))
        if 10 <= holds <= 190 and all(f"X{k}" in text for k in range(inputs)):
            return text, inputs, low, low + width - 1


def _atom(rng: random.Random, inputs: int, linear: bool, sample: list[Point]) -> str:
    a, b, c, d = (f"X{k % inputs}" for k in rng.sample(range(4), 4))
    weights = [rng.choice(["", "", f"{rng.randint(2, 9)}*"]) for _ in range(2)]
    sums = [a, f"{weights[0]}{a} + {weights[1]}{b}", f"{weights[0]}{a} - {b}", f"{a} + {b} - {c}"]
    others = [
        f"{a}*{b}",
        f"{a}*{b} - {c}*{d}",
        f"{a}^2 + {b}^2",
        f"{a}*{b} + {c}",
        f"abs({a} - {b})",
    ]
    others += [f"({a} + {b}) % {rng.randint(3, 7)}", f"max({a}, {b}) - {c}"]
    left = rng.choice(sums if linear else others)
    value = function_of(parse(f"{left} = 0").left)(rng.choice(sample))
    bound = rng.choice([0, value, round(value, 1 - len(str(abs(value))))])
    return f"{left} {rng.choice(['<', '>', '<=', '>='])} {bound}"


def across(test: Callable, sample: list[Point], lines: int, rng: random.Random) -> list[Point]:
    """Return neighbours on the two sides of a test's boundary."""
    inside, outside = ([p for p in sample if bool(test(p)) is side] for side in (True, False))
    found = []
    for _ in range(lines if inside and outside else 0):
        a, b = rng.choice(inside), rng.choice(outside)
        while sum(abs(x - y) for x, y in zip(a, b, strict=True)) > 1:
            middle = tuple((x + y + rng.getrandbits(1)) // 2 for x, y in zip(a, b, strict=True))
            a, b = (middle, b) if test(middle) else (a, middle)
        found += [a, b]
    return found


def check(number: int, seed: int) -> Counter:
    rng, tally = random.Random(f"{seed} {number}"), Counter()
    text, inputs, low, high = random_target(rng, linear := number % 2 == 0)
    settings = {"domain": f"{low}..{high}", "problems": PROBLEMS, "seed": 1000 * seed + number}
    settings["functions"] = [
        f for f, s in (("mod", "%"), ("abs", "abs"), ("max", "max")) if s in text
    ]
    with tempfile.TemporaryDirectory() as folder:
        (result,) = xcsgp.run(text, out=folder, jobs=1, **settings).runs
        started = time.process_time()
        (run,) = bbanalysis.analyze(folder, formats=(), jobs=1).runs
        tally["seconds"] = time.process_time() - started
        population = run.run.snapshot()

    target = function_of(parse(text))
    ends = [low, low + 1, high - 1, high, max(low, 0), max(low, 0) + 1]
    points = [tuple(rng.randint(low, high) for _ in range(inputs)) for _ in range(300)]
    points += [tuple(rng.choice([*ends, x]) for x in point) for point in points]
    points += across(target, points, LINES, rng)

    def claim(kind: str, settled: bool, wrong: bool) -> None:
        tally.update({kind: 1, f"{kind} settled": settled, f"{kind} wrong": wrong})
        if wrong or not settled:
            print(f"{'WRONG' if wrong else 'open'}: {kind} of {text} on {low}..{high}", flush=True)

    for row in run.blocks[run.blocks["correct"].notna()].itertuples():
        block, says = function_of(parse(row.block)), (row.action == 1) == (row.payoff == "high")
        if row.correct:
            tried = points + across(block, points, LINES // 10, rng)
            claim(
                "correct",
                row.certainty == "proved",
                any(block(p) and target(p) != says for p in tried),
            )
        else:
            point = tuple(test.right.value for test in parse(row.counterexample).operands)
            inside = low <= min(point) and max(point) <= high
            claim("counterexample", True, not (inside and block(point) and target(point) != says))

    rules = [(function_of(parse(r.condition)), r) for r in population.itertuples()]

    def is_wrong(point: Point) -> bool:
        matching = [rule for test, rule in rules if test(point)]
        predictions = []
        for action in (0, 1):
            fitness = sum(r.fitness for r in matching if r.action == action)
            weighted = sum(r.fitness * r.prediction for r in matching if r.action == action)
            predictions.append(weighted / fitness if fitness else 10)
        return predictions[target(point)] <= predictions[not target(point)]

    if result.solved_at is not None or result.accuracy == 1:
        for test, _ in rules[:20]:
            points += across(test, points[:600], 5, rng)
        claim("solved", result.exact, any(map(is_wrong, points)))
    elif result.counterexample:
        point = tuple(test.right.value for test in parse(result.counterexample).operands)
        claim("not solved", True, not is_wrong(point))
    tally["linear"] = linear
    return tally


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--targets", type=int, default=200)
    parser.add_argument("--seed", type=int, default=1, help="0 was used in development")
    parser.add_argument("--jobs", type=int)
    options = parser.parse_args()
    with ProcessPoolExecutor(options.jobs, get_context("spawn")) as pool:
        tallies = list(pool.map(check, range(options.targets), [options.seed] * options.targets))
    rows = []
    for name, linear in (("linear", True), ("other", False)):
        total = sum((each for each in tallies if each["linear"] == linear), Counter())
        for kind in ("correct", "solved", "counterexample", "not solved"):
            share = total[f"{kind} settled"] / max(total[kind], 1)
            rows.append([name, kind, f"{total[kind]:,}", f"{share:.1%}", total[f"{kind} wrong"]])
    print_table(["targets", "claim", "claims", "settled", "found wrong"], rows)
    seconds = sorted(each["seconds"] for each in tallies)
    print(f"\nAn analysis took {seconds[len(seconds) // 2]:.1f} CPU s; at most {seconds[-1]:.0f}.")


if __name__ == "__main__":
    main()
