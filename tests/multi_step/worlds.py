"""Small environments whose best policies are known."""

from statistics import fmean

import gymnasium
import numpy as np
from gymnasium import spaces

GARDEN = ["OOOOOOOO", "O...O..O", "O.O...FO", "O..OO.OO", "OOOOOOOO"]


def mean_return(env, act, episodes):
    returns = []
    for seed in range(episodes):
        (seen, _), total, over = env.reset(seed=seed), 0, False
        while not over:
            seen, reward, ended, cut, _ = env.step(act(seen))
            total, over = total + reward, ended or cut
        returns.append(total)
    return fmean(returns)


class Corridor(gymnasium.Env):
    """Walk from 3 to 8. Both spaces start away from 0, and a sweet in square 2 ends it early."""

    observation_space, action_space = spaces.Discrete(7, start=2), spaces.Discrete(2, start=-1)

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.square = 3
        return self.square, {}

    def step(self, action):
        assert action in (-1, 0)
        self.square += 1 if action == 0 else -1
        reward = {2: 1.0, 8: 10.0}.get(self.square, 0.0)
        return self.square, reward, reward > 0, False, {}


class Gauge(gymnasium.Env):
    """One step: say whether a real number is above 0.37."""

    observation_space = spaces.Tuple([spaces.Discrete(3), spaces.Box(-np.inf, np.inf, (1,))])
    action_space = spaces.Discrete(2)

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.seen = int(self.np_random.integers(3)), self.np_random.random(1, np.float32)
        return self.seen, {}

    def step(self, action):
        return self.seen, float(action == (self.seen[1][0] > 0.37)), True, False, {}


class Puck(gymnasium.Env):
    """Bring a puck to the origin in ten steps. A lift of 1.5 holds it against its weight."""

    observation_space = spaces.Box(-20, 20, (2,))
    action_space = spaces.Box(np.float32([[-0.5], [1]]), np.float32([[0.5], [2]]))

    @staticmethod
    def best_action(seen):
        return np.float32(np.clip(-seen, -0.5, 0.5) + np.array([0, 1.5]))[:, None]

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        (self.x, self.y), self.steps = self.np_random.uniform(-3, 3, 2).tolist(), 0
        return np.float32([self.x, self.y]), {}

    def step(self, action):
        (push,), (lift,) = action.tolist()
        assert -0.5 <= push <= 0.5 and 1 <= lift <= 2
        self.x, self.y, self.steps = self.x + push, self.y + lift - 1.5, self.steps + 1
        return np.float32([self.x, self.y]), -abs(self.x) - abs(self.y), False, self.steps == 10, {}
