"""Building blocks in the populations of gplearn and DEAP. It needs the dependency group `gp`.

uv run python -m benchmarks.programs verdicts|random|seeding|speed|bloat [--first SEED]
"""

import argparse
import operator
import random
import resource
import subprocess
import sys
import tempfile
import time
from collections import Counter
from functools import partial
from pathlib import Path
from statistics import median

import numpy as np
from deap import algorithms, base, creator, gp, tools
from gplearn.fitness import make_fitness
from gplearn.genetic import SymbolicRegressor

import bbanalysis
from bbanalysis.programs.trees import Reader, values_of
from benchmarks.measuring import print_table

TARGETS = [
    "X0*X1 + X2",
    "X0^2 - X1*X2",
    "X0*X1*X2 + X3",
    "X0*X1 + X2^2 - X3",
    "X0^3 + X0^2 + X0",
    "X0*X1 + X2*X3 + X0",
    "X0*X1 - X2 + X3 - X0",
    "X0^2 + X1^2 + X2 - X3",
    "X0*X1 + X2*X3 + X0 - X2",
    "X0*X1 + X0 + X1 - X2 + X3",
]
RUNS, SOLVED = 10, 1e-9
X = np.random.default_rng(0).uniform(-1, 1, (100, 4))


def labels_of(target):
    return values_of(Reader().read(target), {f"X{k}": X[:, k] for k in range(4)}, {})


def protectedDiv(a, b):
    with np.errstate(all="ignore"):
        return np.where(np.abs(b) > 0.001, np.divide(a, b), 1.0)


PSET = gp.PrimitiveSet("main", 4)
for primitive in (operator.add, operator.sub, operator.mul, protectedDiv):
    PSET.addPrimitive(primitive, 2)
creator.create("Error", base.Fitness, weights=(-1.0,))
creator.create("Individual", gp.PrimitiveTree, fitness=creator.Error)


def error_of(individual, y):
    stack = []
    for node in reversed(individual):  # which is quicker than compiling it
        if node.arity:
            stack.append(PSET.context[node.name](stack.pop(), stack.pop()))
        elif node.name in PSET.arguments:
            stack.append(X[:, PSET.arguments.index(node.name)])
        else:  # a constant, which only a block brings
            stack.append(node.value)
    return float(np.abs(stack[0] - y).mean())


def evolve_deap(y, seed, record=None, size=400, generations=20, blocks=()):
    """Return whether it solved the target, and its evaluations. With no `y`, fitness is random.

    Each of half the first programs is then a sum or difference of some of the `blocks`.
    """
    random.seed(seed)
    box, limit = base.Toolbox(), gp.staticLimit(operator.attrgetter("height"), 8)
    box.register("clone", _copy)
    box.register("mate", limit(gp.cxOnePoint))
    box.register(
        "mutate", limit(partial(gp.mutUniform, expr=partial(gp.genFull, min_=0, max_=2), pset=PSET))
    )
    population = [creator.Individual(gp.genHalfAndHalf(PSET, 2, 5)) for _ in range(size)]
    for place in range(size // 2 if blocks else 0):
        text, *others = random.sample(blocks, random.randint(1, min(len(blocks), 5)))
        for other in others:
            text = f"{random.choice(['add', 'sub'])}({text}, {other})"
        population[place] = creator.Individual.from_string(text, PSET)
    evaluations = 0
    for generation in range(generations):
        if generation:
            chosen = tools.selDoubleTournament(population, size, 7, 1.25, True)
            population = algorithms.varAnd(chosen, box, 0.8, 0.2)
        for each in population:
            if not each.fitness.valid:
                each.fitness.values = (random.random() if y is None else error_of(each, y),)
                evaluations += 1
        if record:
            record(generation, population)
        if min(each.fitness.values[0] for each in population) < SOLVED:
            return True, evaluations
    return False, evaluations


def _copy(individual):
    copy = creator.Individual(individual)
    copy.fitness.values = individual.fitness.values
    return copy


class Keeper(bbanalysis.Recorder):
    """Keeps the generations of a run, so that it can be recorded for each way of judging it."""

    def __init__(self):
        super().__init__("")
        self.generations = []

    def record(self, generation, individuals):
        self.generations.append(list(individuals))


def record_runs(tool, target, is_random, first, folder):
    """Make ten runs, and return the seeds of those that solve the target.

    A target or data judges each run by itself, so those record only the runs that are counted.
    """
    y, solved = labels_of(target), []
    for seed in range(first, first + RUNS):
        keeper, model = Keeper(), None
        if tool == "DEAP":
            solves, _ = evolve_deap(None if is_random else y, seed, keeper.record)
        else:
            model = SymbolicRegressor(
                population_size=300,
                generations=12,
                tournament_size=10,
                init_depth=(2, 4),
                const_range=None,
                stopping_criteria=SOLVED,
                metric=_noise(np.random.default_rng(seed)) if is_random else "mean absolute error",
                random_state=seed,
            )
            solves = keeper.fit(model, X, y)._program.raw_fitness_ < SOLVED
        solved += [seed] * bool(solves)
        ways = {"neither": {}}
        if solves or is_random:
            ways |= {"target": {"target": target}, "data": {"data": (X, y)}}
            if model:
                bbanalysis.import_estimator(model, folder / "ancestors", run=seed, target=target)
        for way, options in ways.items():
            pset = None if model else PSET
            recorder = bbanalysis.Recorder(folder / way, run=seed, pset=pset, **options)
            for generation, individuals in enumerate(keeper.generations):
                recorder.record(generation, individuals)
    return solved


def _noise(rng):
    return make_fitness(function=lambda y, p, w: rng.random(), greater_is_better=False, wrap=False)


def flagged_in(folder):
    return bbanalysis.analyze(folder, formats=(), jobs=1).building_blocks


def verdicts(targets, first, scratch):
    totals = {}

    def rows():
        for tool in ("gplearn", "DEAP"):
            for number, target in enumerate(targets):
                folder, cells = scratch / f"{tool}{number}", []
                solved = record_runs(tool, target, False, first, folder)
                terms = set(target.replace(" - ", " + ").split(" + "))
                for way in ("target", "data", "neither", "ancestors"):
                    if not solved or not (folder / way).exists():
                        cells.append("")
                        continue
                    blocks = flagged_in(folder / way)
                    blocks = blocks["block"][blocks["seed"].isin(solved)]
                    right = int(blocks.isin(terms).sum())
                    counts = Counter(terms=len(terms) * len(solved), right=right, all=len(blocks))
                    totals.setdefault((tool, way), Counter()).update(counts)
                    cells.append(f"{right} of {counts['terms']}, and {len(blocks) - right} others")
                yield tool, f"`{target}`", len(solved), *cells

    print_table(["tool", "target", "solved", "target", "data", "neither", "ancestors"], rows())
    print_table(
        ["tool", "judged by", "terms flagged", "flagged, but no term"],
        (
            (*key, f"{n['right']} of {n['terms']}", f"{n['all'] - n['right']} of {n['all']}")
            for key, n in totals.items()
        ),
    )


def with_random_fitness(targets, first, scratch):
    def rows():
        for tool in ("gplearn", "DEAP"):
            record_runs(tool, targets[-1], True, first, scratch / tool)
            for way in sorted((scratch / tool).iterdir()):
                runs = flagged_in(way)["block"].value_counts()
                yield tool, way.name, runs.sum(), max(runs, default=0)

    print_table(["tool", "judged by", "blocks flagged in ten runs", "most runs of one"], rows())


def seeding(targets, first, scratch, trials=9, budget=50_000):
    """Count evaluations until a solution. A run that fails is followed by one without blocks."""

    def until_solved(y, seed, spent=0, blocks=()):
        while spent < budget:
            solved, more = evolve_deap(y, seed := seed + 1, blocks=blocks)
            if solved:
                return spent + more
            spent, blocks = spent + more, ()
        return np.inf

    def seeded(y, seed, folder):
        spent = 0
        for run in range(RUNS):
            recorder = bbanalysis.Recorder(folder, run=run, data=(X, y), pset=PSET)
            solved, more = evolve_deap(y, seed + run, recorder.record, size=100, generations=4)
            spent += more
            if solved:
                return spent
        blocks = bbanalysis.analyze(folder, formats=(), jobs=1).to_deap(PSET)
        return until_solved(y, seed + RUNS, spent, blocks)

    def rows():
        for number, target in enumerate(targets):
            y, seeds = labels_of(target), [1000 * (first + trial) for trial in range(trials)]
            plain = [until_solved(y, seed + 500) for seed in seeds]
            helped = [seeded(y, seed, scratch / f"{number}-{seed}") for seed in seeds]
            early = sum(not (scratch / f"{number}-{seed}/analysis").exists() for seed in seeds)
            medians = [f"{median(each):,.0f}".replace("inf", "none") for each in (plain, helped)]
            yield f"`{target}`", *medians, early, f"{plain.count(np.inf)}, {helped.count(np.inf)}"

    print_table(["target", "plain", "seeded", "solved by a short run", "given up"], rows())


def speed(targets, first, scratch, bloats=False):
    """Noise keeps gplearn from stopping early. It has its defaults, or a target that bloats."""
    rng = np.random.default_rng(first)
    y, spent = labels_of(targets[-1]) + rng.normal(0, 0.1, len(X)), Counter()

    class Timed(bbanalysis.Recorder):
        def record(self, *arguments):
            spent["record"] -= time.process_time()
            super().record(*arguments)
            spent["record"] += time.process_time()

    model = SymbolicRegressor(population_size=1000, generations=100, random_state=first)
    if bloats:
        y = 10 * np.sin(9 * X[:, 0] * X[:, 1]) + 20 * (3 * X[:, 2] - 0.5) ** 2 + 21.9 * X[:, 3]
        model.set_params(function_set=("add", "sub", "mul", "div", "sin", "cos"))
    # It starts now and waits, or its peak of memory would begin at that of gplearn.
    command = [sys.executable, "-m", "bbanalysis", "analyze", scratch / "run", "--jobs", "1"]
    waiting = ["sh", "-c", 'cat; exec "$@"', "sh", *command]
    analyzer = subprocess.Popen(waiting, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
    started = time.process_time()
    Timed(scratch / "run", target=None if bloats else targets[-1]).fit(model, X, y)
    evolved = time.process_time() - started - spent["record"]
    analyzer.communicate()
    assert analyzer.returncode == 0
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    analyzed, nodes = usage.ru_utime + usage.ru_stime, np.mean(model.run_details_["average_length"])
    row = [f"{each:.1f}" for each in (nodes, evolved, spent["record"], analyzed)]
    row += [f"{(spent['record'] + analyzed) / evolved:.2f}", usage.ru_maxrss // 1024]
    print_table(["mean nodes", "evolve, s", "record, s", "analyze, s", "ratio", "MiB"], [row])


if __name__ == "__main__":
    parts = {
        "verdicts": verdicts,
        "random": with_random_fitness,
        "seeding": seeding,
        "speed": speed,
    }
    parts["bloat"] = partial(speed, bloats=True)
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=parts)
    parser.add_argument("--first", type=int, default=0, help="the first seed")
    parser.add_argument("--targets", default="0,1,2,3,4,5,6,7,8,9", help="their places")
    parser.add_argument("--out", type=Path, help="a folder to keep the runs in")
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as temporary:
        chosen = [TARGETS[int(place)] for place in given.targets.split(",")]
        parts[given.part](chosen, given.first, given.out or Path(temporary))
