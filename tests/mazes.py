"""A slow, obvious maze, which shares no code with the product's, and random maps."""

import random

MOVES = [(-1, 0), (-1, 1), (0, 1), (1, 1), (1, 0), (1, -1), (0, -1), (-1, -1)]
WORDS = {".": "free", "O": "obstacle", "Q": "obstacle", "F": "food", "G": "food"}


class PlainMaze:
    def __init__(self, rows):
        self.rows = rows
        self.cells = [(y, x) for y, row in enumerate(rows) for x, c in enumerate(row) if c == "."]
        self.distance = {None: 0}
        for steps in range(len(self.cells)):
            reached = [
                cell
                for cell in self.cells
                if cell not in self.distance
                and any(self.distance.get(self.after(cell, move)) == steps for move in range(8))
            ]
            self.distance |= dict.fromkeys(reached, steps + 1)

    def neighbour(self, cell, move):
        return (cell[0] + MOVES[move][0]) % len(self.rows), (cell[1] + MOVES[move][1]) % len(
            self.rows[0]
        )

    def seen(self, cell):
        return "".join(self.rows[y][x] for y, x in (self.neighbour(cell, m) for m in range(8)))

    def after(self, cell, move):
        """Return the next cell, or None for food."""
        y, x = self.neighbour(cell, move)
        return {"free": (y, x), "obstacle": cell, "food": None}[WORDS[self.rows[y][x]]]

    @property
    def optimum(self):
        return sum(self.distance[cell] for cell in self.cells) / len(self.cells)

    @property
    def distinct(self):
        return len({self.seen(cell) for cell in self.cells})

    @property
    def has_conflicts(self):
        """Tell whether some cells look alike and have no best move in common."""
        moves = {}
        for cell in self.cells:
            best = {m for m in range(8) if self.distance[self.after(cell, m)] < self.distance[cell]}
            moves[self.seen(cell)] = moves.get(self.seen(cell), best) & best
        return not all(moves.values())

    def mean_steps(self, act, limit=50):
        total = 0
        for cell in self.cells:
            getattr(act, "__globals__", {}).get("reset", int)()
            for _ in range(limit):
                cell, total = self.after(cell, act(self.seen(cell))), total + 1
                if cell is None:
                    break
        return total / len(self.cells)


def random_maze(seed, look_alikes=False, harmful=False):
    """Draw a walled map of 7 to 11 cells a side, in which a policy without memory can be optimal.

    With `look_alikes`, some cells look alike but share a best move. Otherwise all look different.
    If they are `harmful` instead, some share none, and a policy needs memory.
    """
    rng = random.Random(seed)
    while True:
        height, width = rng.randint(5, 9), rng.randint(5, 9)
        inner = [rng.choices(".O", (0.62, 0.38), k=width) for _ in range(height)]
        inner[rng.randrange(height)][rng.randrange(width)] = "F"
        rows = ["O" * (width + 2), *(f"O{''.join(row)}O" for row in inner), "O" * (width + 2)]
        maze = PlainMaze(rows)
        fits = len(maze.distance) > len(maze.cells) >= 20
        is_alike = (maze.distinct < len(maze.cells)) == (look_alikes or harmful)
        if fits and is_alike and maze.has_conflicts == harmful:
            return rows


def agent_of(rule_set):
    """Return `act` of the rules' Python export."""
    namespace = {}
    exec(rule_set.export("python"), namespace)
    return namespace["act"]
