"""Turn a solution into arrays for a checkpoint, and back."""

import numpy as np

from xcsgp.engine.state import State
from xcsgp.learners.semantic.levels import Levels
from xcsgp.learners.semantic.memory import Forest, Memory
from xcsgp.learners.semantic.niche import Hypothesis, Niche
from xcsgp.learners.semantic.records import Record
from xcsgp.learners.semantic.sentinel import Sentinel
from xcsgp.learners.semantic.solution import Solution

NO_DRAFT = -1
_FACTS = "seen", "whole", "is_contradicted", "is_exact", "noise", "most_noise", "compared"
_GUARD_FACTS = "watched", "turn", "unwatched", "unbroken"


def forest_state(name: str, forest: Forest) -> State:
    return {f"{name}.nodes": forest.nodes, f"{name}.starts": forest.starts}


def saved_forest(name: str, state: State) -> Forest:
    return Forest(state[f"{name}.nodes"], state[f"{name}.starts"])


def solution_state(solution: Solution) -> State:
    niches, guard, words = solution.niches, solution.guard, solution.memory.words
    # One tree may be a rule, a draft and a suspect.
    places = {rule: place for place, rule in enumerate(solution.hypotheses)}
    arrays = {name: np.array(getattr(solution, name)) for name in _FACTS} | {
        "lanes": solution.history.lanes,
        "rewards": solution.history.rewards,
        "changes": np.array(solution.changes, np.int64),
        "hard_rows": solution.hard_rows,
        "levels": np.array(solution.levels),
        "rows": np.array([[words(niche.wanted), words(niche.excused)] for niche in niches]),
        "trees": np.array([(rule.id, rule.audited, rule.is_uneven) for rule in places], np.int64),
        "guard": np.array([*(getattr(guard, name) for name in _GUARD_FACTS), len(guard.sentinels)]),
        **forest_state("trees", Forest.of([rule.nodes for rule in places])),
    }
    for niche in niches:
        head = places[niche.draft] if niche.draft else NO_DRAFT, len(niche.rules)
        members = [places[rule] for rule in niche.rules + niche.suspects]
        arrays[f"niche{niche.level}"] = np.array([*head, *members])
    for number, (forest, homes, levels, record) in enumerate(guard.sentinels):
        arrays |= forest_state(f"sentinel{number}", forest)
        arrays |= {
            f"sentinel{number}.{k}": np.array(each)
            for k, each in enumerate([homes, levels, *record])
        }
    return {f"solution{solution.action}.{name}": array for name, array in arrays.items()}


def restore_solution(solution: Solution, state: State) -> None:
    """Take on a saved solution. One that is `whole` must have been given its memory first."""
    prefix = f"solution{solution.action}."
    saved = {name.removeprefix(prefix): state[name] for name in state if name.startswith(prefix)}
    vars(solution).update({name: saved[name].item() for name in _FACTS})
    solution.history = Memory(saved["lanes"], saved["rewards"], solution.memory.stack)
    if not solution.whole:
        solution.memory = solution.history
    solution.hard_rows, solution.levels = saved["hard_rows"], Levels(*saved["levels"])
    solution.changes = saved["changes"].tolist()
    *facts, sentinels = saved["guard"].tolist()
    vars(solution.guard).update(zip(_GUARD_FACTS, facts, strict=True))
    solution.guard.sentinels = [_sentinel(f"sentinel{k}", saved) for k in range(sentinels)]
    trees = zip(saved_forest("trees", saved).trees, saved["trees"].tolist(), strict=True)
    rules = [Hypothesis(nodes, solution.action, 0, *facts) for nodes, facts in trees]
    solution.recall(rules)
    for rule in rules:
        rule.rows &= (1 << solution.seen) - 1
    rows = [[int.from_bytes(words.tobytes(), "little") for words in each] for each in saved["rows"]]
    tried, solution.niches = sum(wanted for wanted, _ in rows), []
    for level, (wanted, excused) in enumerate(rows):
        draft, count, *members = saved[f"niche{level}"].tolist()
        niche = Niche(solution.action, level, wanted, tried - wanted)
        niche.set_rules([rules[place] for place in members[:count]])
        niche.suspects = [rules[place] for place in members[count:]]
        niche.draft = None if draft == NO_DRAFT else rules[draft]
        niche.excused, niche.noise = excused, solution.noise
        solution.niches.append(niche)


def _sentinel(name: str, saved: State) -> Sentinel:
    homes, levels, rows, misses = (saved[f"{name}.{k}"] for k in range(4))
    return Sentinel(saved_forest(name, saved), homes, Levels(*levels), Record(int(rows), misses))
