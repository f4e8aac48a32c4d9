"""A task that shows a stream of bits in order, five at a time, and pays for naming the next."""

import numpy as np

import xcsgp
from xcsgp.experiments.experiment import Experiment
from xcsgp.problems import build_problem
from xcsgp.tasks.single_step import BATCH, SingleStepTask


class BitStream(SingleStepTask):
    def __init__(self, settings, problem=None):
        rule = xcsgp.load_settings("X0 != X2", inputs="X0,X1,X2,X3,X4", domain="0..1")
        super().__init__(settings, build_problem(rule))

    def draw(self, number):
        bits = [number % 2, 1, 0, 0, 1]
        while len(bits) < BATCH + 4:
            bits.append(bits[-5] ^ bits[-3])
        rows = np.lib.stride_tricks.sliding_window_view(bits, 5) @ [16, 8, 4, 2, 1]
        points = self.problem.all_points
        return points, rows, self.problem.payoffs_at(points[rows], None)


settings = xcsgp.load_settings("mux6")
experiment = Experiment(settings, 0, BitStream(settings))
experiment.learn_until(4000)
assert experiment.measure().accuracy > 0.95  # the stream never shows five zeros
