"""Mazes and Gymnasium environments. docs/results.md has the results.

Every policy is scored through its Python export, on a maze that shares no code with the learner's,
or on episodes from seeds of its own.

uv run --group benchmark python -m benchmarks.multi_step [PART]... [--seed S]
"""

import argparse
import sys
import tempfile
from collections.abc import Iterator
from itertools import count
from pathlib import Path
from statistics import fmean, median

import gymnasium

import xcsgp
from benchmarks.measuring import measure, print_table
from tests.mazes import PlainMaze, agent_of, random_maze
from xcsgp.settings.defaults import MAZES

RUNS, RANDOM_MAZES = 10, 20
ALIKE_MAZES = "woods101", "maze7", "woods102", "maze10"
PLAIN_MAZES = [name for name in MAZES if name not in ALIKE_MAZES]
DEFAULT_LEARNER = {"representation": "tree", "mode": "semantic", "problems": 1000}
ENVIRONMENTS = {  # with the episodes of each test
    "FrozenLake-v1": 10_000,
    "CliffWalking-v1": 10,
    "Blackjack-v1": 200_000,
    "FrozenLake8x8-v1": 3000,
    "Taxi-v4": 1000,
}
_FOLDERS = count()


def run(folder: Path, source: object, **settings: object) -> xcsgp.Batch:
    return xcsgp.run(source, out=folder / str(next(_FOLDERS)), runs=RUNS, **settings)


def span(values: list[float], form: str = ",.0f") -> str:
    low, middle, high = (format(each(values), form) for each in (min, median, max))
    return middle if low == high else f"{middle} ({low} to {high})"


def maze_row(batches: list[xcsgp.Batch]) -> list[str]:
    optimal, fewer, rules, cells = 0, 0, [], []
    for batch in batches:
        maze = PlainMaze(xcsgp.find_runs(batch.out)[0].info.environment.maze)
        for result, rule_set in zip(batch.runs, xcsgp.extract_rules(batch.out), strict=True):
            by_rules = maze.mean_steps(agent_of(rule_set)) == maze.optimum
            assert by_rules or result.mean_steps != maze.optimum
            optimal += result.mean_steps == maze.optimum
            fewer += len(rule_set.rules) < maze.distinct
            rules.append(len(rule_set.rules))
        cells.append(maze.distinct)
    runs = [result for batch in batches for result in batch.runs]
    solved = [result.solved_at for result in runs if result.solved_at]
    return [
        f"{optimal} of {len(runs)}",
        span(solved) if solved else "-",
        span(rules) + f", too many in {len(runs) - fewer}" * (fewer < len(runs)),
        span(cells),
        f"{median(result.learn_seconds for result in runs):.2f}",
    ]


def ternary(folder: Path, seed: int) -> Iterator[list[str]]:
    for name in PLAIN_MAZES:
        for gradient in (True, False)[not xcsgp.load_settings(name).gradient :]:
            batch = run(folder, name, seed=seed, gradient=gradient)
            title = f"{name}{', gradient' * gradient}, {batch.settings.problems:,} episodes"
            yield [title, *maze_row([batch])]


def default(folder: Path, seed: int) -> Iterator[list[str]]:
    for name in PLAIN_MAZES:
        yield [name, *maze_row([run(folder, name, seed=seed, **DEFAULT_LEARNER)])]
    for look_alikes in (False, True):
        batches = []
        for number in range(seed, seed + RANDOM_MAZES):
            (path := folder / "random.maze").write_text("\n".join(random_maze(number, look_alikes)))
            batches.append(run(folder, path, seed=seed))
        worst = min(sum(result.accuracy == 1 for result in batch.runs) for batch in batches)
        optimal, *rest = maze_row(batches)
        title = f"{RANDOM_MAZES} random mazes" + ", with harmless look-alikes" * look_alikes
        yield [title, f"{optimal}; {worst} of {RUNS} at worst", *rest]


def memory_row(batches: list[xcsgp.Batch]) -> list[str]:
    ratios, rules, states, arrive = [], [], [], 0
    for batch in batches:
        saved, rule_sets = xcsgp.find_runs(batch.out), xcsgp.extract_rules(batch.out)
        maze = PlainMaze(saved[0].info.environment.maze)
        for result, run_, rule_set in zip(batch.runs, saved, rule_sets, strict=True):
            ratios.append(maze.mean_steps(agent_of(rule_set)) / result.optimal_steps)
            rules.append(len(rule_set.rules))
            states.append(len(run_.info.memory.states))
            arrive += not rule_set.performance.lost
    counts = arrive, *(sum(ratio <= limit for ratio in ratios) for limit in (1.05, 1 + 1e-9))
    seconds = median(result.learn_seconds for batch in batches for result in batch.runs)
    return [*(f"{k} of {len(ratios)}" for k in counts), span(states), span(rules), f"{seconds:.1f}"]


def memory(folder: Path, seed: int) -> Iterator[list[str]]:
    for name in ALIKE_MAZES:
        yield [name, *memory_row([run(folder, name, seed=seed)])]
    batches = []
    for number in range(seed, seed + RANDOM_MAZES):
        (path := folder / "random.maze").write_text("\n".join(random_maze(number, harmful=True)))
        batches.append(run(folder, path, seed=seed))
    yield [f"{RANDOM_MAZES} random mazes, with harmful look-alikes", *memory_row(batches)]
    for name in ALIKE_MAZES[:2]:
        changes = {"problem": name, "memory": 1, "population_size": 1600}
        yield [f"{name}, XCSM", *memory_row([run(folder, "woods1", seed=seed, **changes)])]


def returns_of(act: object, name: str, episodes: int) -> list[float]:
    env, returns = gymnasium.make(name), []
    env.reset(seed=2**40)  # beyond the seeds that a run gives its episodes
    for _ in range(episodes):
        (seen, _), total = env.reset(), 0.0
        for _ in range(1000):
            seen, reward, ended, cut, _ = env.step(act(seen))
            total += reward
            if ended or cut:
                break
        returns.append(total)
    return returns


def gym(folder: Path, seed: int) -> Iterator[list[str]]:
    for name, episodes in ENVIRONMENTS.items():
        batch = run(folder, f"gym:{name}", seed=seed)
        rule_sets = xcsgp.extract_rules(batch.out)
        returns = [returns_of(agent_of(each), name, episodes) for each in rule_sets]
        yield [
            name,
            f"{batch.settings.problems:,}",
            f"{episodes:,}",
            span(list(map(fmean, returns)), ".3g"),
            span(list(map(median, returns)), ".3g"),
            span([len(each.rules) for each in rule_sets]),
            f"{median(result.learn_seconds for result in batch.runs):.0f}",
        ]


def speed(folder: Path, seed: int, peer: Path) -> Iterator[list[str]]:
    """The two programs take turns, so that both meet the same machine."""
    for turn in range(3):
        theirs = measure(sys.executable, peer, "--seeds", 1).json["median_steps_per_cpu_s"]
        runs = run(folder, "maze4", seed=seed + RUNS * turn, jobs=1).runs
        ours = median(result.steps / result.learn_seconds for result in runs)
        yield [str(turn + 1), f"{ours:,.0f}", f"{theirs:,.0f}", f"{ours / theirs:.0f}"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "parts", nargs="*", default=["ternary", "default", "memory", "gym", "speed"]
    )
    parser.add_argument("--seed", type=int, default=1000, help="seeds below 1,000 were tuned on")
    parser.add_argument("--peer", type=Path, default=Path(__file__).parent / "peers/xcsf_maze.py")
    options = parser.parse_args()
    mazes = ["maze", "optimal", "first optimal at", "rules", "distinct cells", "CPU seconds"]
    environments = ["environment", "episodes", "tested on", "mean return", "median return"]
    with tempfile.TemporaryDirectory() as name:
        folder, seed = Path(name), options.seed
        tables = {
            "ternary": (mazes, ternary(folder, seed)),
            "default": (mazes, default(folder, seed)),
            "memory": (
                ["maze", "always reach food", "within 5%", "optimal", "states", *mazes[3::2]],
                memory(folder, seed),
            ),
            "gym": ([*environments, "rules", "CPU seconds"], gym(folder, seed)),
            "speed": (
                ["turn", "steps per CPU second", "xcsf", "ratio"],
                speed(folder, seed, options.peer),
            ),
        }
        for part in options.parts:
            print_table(*tables[part])


if __name__ == "__main__":
    main()
