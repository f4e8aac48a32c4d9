"""Targets that need functions or have real inputs. docs/results.md has the results.

uv run python -m benchmarks.functions [--runs K]
"""

import argparse
import tempfile
from statistics import median

import numpy as np

import xcsgp
from benchmarks.measuring import print_table
from xcsgp.language import Domain, matches, parse
from xcsgp.language.columns import Decimals
from xcsgp.problems import build_problem

FIRST_SEED = 5000  # the search was tuned on seeds from 100
FUNCTIONS = "mod,abs,min,max"
CASES = [
    ("(X0 + X1) % 3 = 0", "0..99", FUNCTIONS),
    ("abs(X0 - X1) < 3", "0..9", FUNCTIONS),
    ("abs(X0 - X1) < 3", "0..99", FUNCTIONS),
    ("max(X0, X1) - min(X1, X2) > 5", "0..9", FUNCTIONS),
    ("max(X0, X1) - min(X1, X2) > 5", "0..99", FUNCTIONS),
    ("X0^2 + X1^2 < 0.5", "-1.0..1.0", ""),
]


def checked_columns(domain: Domain) -> dict:
    if not domain.has_reals:
        return domain.columns(domain.points())
    rng = np.random.default_rng(1)
    return {each.name: Decimals.of(rng.uniform(*each.ends, 100_000)) for each in domain.inputs}


def accuracy(rule_set: xcsgp.RuleSet, columns: dict, right: np.ndarray) -> float:
    answers = np.full(len(right), rule_set.otherwise)
    for rule in reversed(rule_set.rules):
        answers[matches(rule.condition, columns)] = rule.action
    return float(np.mean(answers == right))


def row(target: str, domain: str, functions: str, runs: int) -> list[str]:
    with tempfile.TemporaryDirectory() as out:
        settings = {"domain": domain, "functions": functions, "snapshot_every": 0}
        batch = xcsgp.run(target, out=out, seed=FIRST_SEED, runs=runs, **settings)
        rule_sets = xcsgp.extract_rules(out)
    columns = checked_columns(build_problem(batch.settings).domain)
    right = matches(parse(target), columns)
    scores = [accuracy(each, columns, right) for each in rule_sets]
    short = [len(each.rules) == 2 for each in rule_sets]
    return [
        f"`{target}`",
        domain,
        f"{sum(s == 1 and two for s, two in zip(scores, short, strict=True))}/{runs}",
        f"{median(scores):.3%} ({min(scores):.3%})",
        f"{median(run.learn_seconds for run in batch.runs):.2g}",
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=30)
    runs = parser.parse_args().runs
    print_table(
        ["target", "domain", "100% with 2 rules", "accuracy: median (least)", "CPU seconds a run"],
        (row(*case, runs) for case in CASES),
    )


if __name__ == "__main__":
    main()
