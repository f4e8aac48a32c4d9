"""A problem whose boundary moves every 2,000 steps, and whose points mostly lie near it."""

import xcsgp
from xcsgp.language import resolve_domain


class Drifting(xcsgp.Problem):
    change_steps = range(2000, 8000, 2000)

    def classify(self, points):
        return points[:, 0] > 3 + self.step // 2000

    def draw_points(self, steps, rng):
        near = rng.normal(3 + self.step // 2000, 4, len(steps))
        return near.round().clip(0, 9)[:, None]


problem = Drifting(resolve_domain(["x"], {}))
(run,) = xcsgp.run(problem, representation="interval", problems=8000).runs
assert run.changed_at == 6000 < run.solved_at
