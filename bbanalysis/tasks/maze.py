"""A run in a maze: an environment whose states are cells, and whose values are distances."""

import math
from collections import Counter
from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from bbanalysis.drawing.mazes import UNMET, Cells, DrawnRule, Move, draw_cells, draw_policy
from bbanalysis.drawing.sheet import NothingToDraw, Sheet
from bbanalysis.spaces.observation_space import ObservationSpace
from bbanalysis.tasks.environment import InEnvironment
from bbanalysis.tasks.task import Language, Measure, Outcome, OwnFigure
from xcsgp.language import to_text
from xcsgp.language.bitsets import to_bits
from xcsgp.problems.environments.maze import FOOD_REWARD, MOVES, Maze
from xcsgp.rules.saved_policy import SavedPolicy
from xcsgp.rundir import Run

MOST_DRAWN = 12  # blocks, in the figure of their cells
MOST_CELLS = 8_000_000  # in the report's data, over all the blocks of all the runs


class CellSpace(ObservationSpace):
    """A point is a free cell, and is named by its row and its column, from 1.

    With memory, every cell is a point in each state.
    """

    def __init__(self, run: Run, maze: Maze) -> None:
        super().__init__(run.info, run.observed())
        places = np.tile(1 + maze.cells, (len(run.info.memory.states), 1))
        self.places, self.memory = pd.DataFrame(places, columns=["row", "column"]), run.info.memory

    def table(self, bits: int) -> pd.DataFrame:
        return self.places[self.flags(bits)].reset_index(drop=True).join(super().table(bits))

    def describe(self, row: int) -> str:
        tests = super().describe(row).split(" AND ")[len(self.sensors) - len(self.memory) :]
        return " AND ".join(
            ["row = {} AND column = {}".format(*self.places.to_numpy()[row]), *tests]
        )


class InMaze(InEnvironment):
    points, taking = "free cells", "going"
    point_meaning = "One value for each input; here, what is seen in a free cell."
    block_details = "its cells, its curves"
    most_outlined = 4  # since each block takes several lines
    rule_heads = (*InEnvironment.rule_heads, "Right on those")
    measure = Measure("Steps to food", "mean_steps", starts_at_zero=True, optimum="optimal_steps")

    def __init__(self, run: Run) -> None:
        super().__init__(run)
        if self.info.memory:
            self.points = "pairs of a cell and a state of memory"
        caption = f"The building blocks of seed {run.seed} for best moves, nearest to food first."
        if self.keeps_lists:
            caption = (
                f"The cells that the building blocks of seed {run.seed} match. "
                "An earlier rule may decide some of them."
            )
        self.figures = {
            "policy": OwnFigure(self._draw_policy, "rules"),
            "cells": OwnFigure(self._draw_cells, "blocks", caption),
        }

    @cached_property
    def maze(self) -> Maze:
        settings = self.info.settings
        rest = settings["max_steps"], settings.get("slip", 0)
        return Maze(settings["problem"], self.environment.maze, *rest)

    @cached_property
    def space(self) -> CellSpace:
        return CellSpace(self.run, self.maze)

    def steps_to_food(self, payoff: str) -> int:
        """Return the distance that a level of payoff stands for, or 0 if it stands for none."""
        if (level := self.payoff_rank(payoff)) <= 0:
            return 0
        steps = 1 + math.log(level / FOOD_REWARD, self.info.settings["gamma"])
        return round(steps) if abs(steps - round(steps)) < 0.001 else 0

    def group_meaning(self, action: int, payoff: str) -> str:
        if steps := self.steps_to_food(payoff):
            move = self.info.action_name(action)
            return f"where food is {steps} step{'s' * (steps > 1)} away, going {move} first"
        return super().group_meaning(action, payoff)

    @staticmethod
    def of_several(policies: Sequence[SavedPolicy]) -> str:
        optimal = sum(policy.learner.accuracy == 1 for policy in policies)
        steps = min((each.learner for each in policies), key=lambda x: x.optimum_is_bound)
        ending = "are known to end" if steps.optimum_is_bound else "end"
        runs = f"{optimal} of {len(policies)} runs"
        return f"{runs} {ending} optimal, at {steps.optimum_text} steps to food."

    def result(self, run: Outcome) -> tuple[str, bool] | None:
        if run.policy is None:
            return None
        tested = run.policy.learner
        return f"{tested.mean_steps:.5g} steps to food", tested.accuracy != 1

    def facts(self) -> dict[str, str]:
        facts = {"Look-alike cells": self.maze.look_alike_warning, "The map": self.maze.warning}
        facts["Slip"] = f"{self.maze.slip:.0%} of the moves" if self.maze.slip else None
        return super().facts() | {name: text for name, text in facts.items() if text}

    def language(self, runs: Sequence[Outcome]) -> Language:
        names = self.info.sensors.names
        sights = self.space.table(self.space.everything)[names].drop_duplicates()
        return super().language(runs)._replace(names=names, sights=sights.to_numpy(object).tolist())

    def page_data(self, blocks: pd.Series, runs: int) -> dict[str, Any]:
        """Give the map, and each block's cells as the bits of a hexadecimal number."""
        texts = blocks[: MOST_CELLS // (self.space.size * runs)].unique()
        cells = {text: f"{to_bits(self._cells(text)):x}" for text in texts}
        return {"maze": self.maze.rows, "cells": cells}

    def _draw_policy(self, run: Outcome, sheet: Sheet) -> None:
        if run.policy is None:
            raise NothingToDraw(f"{self.run.path} has not ended, so it has no policy")
        policy, memory, maze = run.policy.policy, self.info.memory, self.maze
        actions = maze.choices(policy, memory)
        deciding = policy.deciding(memory.in_each_state(maze.observations))
        is_met = maze.chain(actions, memory).reached(len(maze.cells))
        states = np.where(is_met, deciding, UNMET).reshape(len(memory.states), -1)
        maps = {
            f"Memory: {memory.spelt(state)}" * bool(is_met[len(own) :].any()): own
            for state, own in zip(memory.states, states, strict=True)
            if (own != UNMET).any()
        }
        rules = [
            DrawnRule(to_text(condition), head % len(MOVES), self.info.action_name(head))
            for condition, head in policy.rules
            if isinstance(head, int)
        ]
        sheet.figure.set_label(f"Seed {self.run.seed}: the move that the rules make in each cell")
        draw_policy(maze, rules, maps, run.policy.rules, sheet)

    def _draw_cells(self, run: Outcome, sheet: Sheet, blocks: Sequence[str] = ()) -> None:
        named = [Move(block, self._cells(block)) for block in blocks]
        choose = self._first_rules if self.keeps_lists else self._leading
        if not (moves := named or choose(run.building_blocks)):
            raise NothingToDraw(
                f"{self.run.path} has no building block for a best move; name some blocks"
            )
        sheet.figure.set_label(f"Seed {self.run.seed}: the cells that some blocks cover")
        draw_cells(self.maze, moves, sheet)

    def _first_rules(self, blocks: pd.DataFrame) -> list[Move]:
        moves = []
        for row in blocks.sort_values("rule", kind="stable")[:MOST_DRAWN].itertuples():
            title = f"{row.rule}. " * pd.notna(row.rule) + self.info.action_name(row.action)
            moves.append(Move(row.block, self._cells(row.block), title=title))
        return moves

    def _leading(self, blocks: pd.DataFrame) -> list[Move]:
        """Choose building blocks for best moves: at each distance the widest, and then the next."""
        found, ranks = [], Counter[int]()
        for row in blocks.sort_values("matches", ascending=False, kind="stable").itertuples():
            move = row.action % len(MOVES)
            if self.maze.is_best[cells := self._cells(row.block), move].all():
                ranks[steps := self.steps_to_food(row.payoff)] += 1
                title = self.info.action_name(row.action) + f", food in {steps}" * bool(steps)
                found.append((ranks[steps], steps, Move(row.block, cells, move, title)))
        return [move for *_, move in sorted(sorted(found)[:MOST_DRAWN], key=lambda each: each[1])]

    def _cells(self, condition: str) -> Cells:
        """Mark the cells that a condition matches, in any state of memory."""
        flags = self.space.flags(self.space.matched(condition))
        return np.asarray(flags.reshape(-1, len(self.maze.cells)).any(axis=0))


task_of = InMaze
