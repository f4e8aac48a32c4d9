"""When the learner pauses to review its rules, and when it searches."""

from dataclasses import dataclass

FIRST_PAUSE = 200
SHORTEST_WAIT, LONGEST_WAIT = 50, 1024  # or these shares of the target's age, if that is more:
SHORTEST_SHARE, LONGEST_SHARE = 1 / 100, 1 / 32
RESTED, RESTED_WAIT = 16, 4096  # at such a rest, the alarm is trusted for so many steps
# Memory stops growing some steps after the target is so many times as old as at the last surprise.
QUIET, LEAST_MEMORY = 4, 16_384
# While holes remain, the search's effort grows by its first size after each so many steps.
ZEAL_STEPS, MOST_ZEAL = 40_000, 4


@dataclass
class Pace:
    """All of these are steps of the run, but `rest`."""

    next_pause: int = FIRST_PAUSE
    next_search: int = FIRST_PAUSE
    last_surprise: int = FIRST_PAUSE
    last_change: int = 0
    last_alarm: int = 0
    rest: int = 1  # stretches the wait between searches, while nothing is left to find

    def age(self, step: int) -> int:
        """Return the steps since the target was last found to have changed."""
        return step - self.last_change

    def shortest_wait(self, step: int) -> int:
        return max(SHORTEST_WAIT, int(SHORTEST_SHARE * self.age(step)))

    def zeal(self, step: int) -> float:
        """Return the factor on the search's effort, for a target that is still not learned."""
        return min(1 + self.age(step) / ZEAL_STEPS, MOST_ZEAL)

    def is_calm(self, step: int) -> bool:
        """Tell whether there was no surprise in the later half of the target's life."""
        return self.age(step) > 2 * self.age(self.last_surprise)

    def may_forget(self, step: int) -> bool:
        """Tell whether rewards that the rules explain need no longer be kept."""
        return self.age(step) > QUIET * self.age(self.last_surprise) + LEAST_MEMORY

    def note_surprise(self, step: int) -> None:
        self.last_surprise = step
        if self.rest > 1:
            self.rest, self.next_search = 1, step

    def note_change(self, step: int, steps_ago: int) -> None:
        self.last_change = max(step - steps_ago, self.last_change)
        self.last_surprise, self.next_search, self.rest = step, step, 1

    def note_search(self, step: int, steps_spent: float, longest_rest: int) -> None:
        self.next_search = step + int(self.rest * max(self.shortest_wait(step), steps_spent))
        self.rest = min(2 * self.rest, longest_rest)

    def note_pause(self, step: int, most_steps: int) -> None:
        wait = max(LONGEST_WAIT, min(int(LONGEST_SHARE * self.age(step)), most_steps))
        wait = max(wait, RESTED_WAIT * (self.rest >= RESTED))
        if self.last_alarm:  # its first few misses seldom prove a change, but the next may
            wait = min(wait, max(SHORTEST_WAIT, (step - self.last_alarm) // 2))
        self.next_pause = min(step + wait, self.next_search)
