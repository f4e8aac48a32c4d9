"""The learners of multi-step problems.

The files of a multi-step run, by what they do:

- a maze or an environment is played and tested: `problems/environments/`, where `registry.py` finds
  an environment by its name, `checked.py` calls the user's code, and `ranges.py` chooses a sensor's
  range
- plain XCS follows random episodes, which are played first, as problems are drawn first:
  `learners/agents/plain.py`, `engine/episode.py`
- with another exploration it plays as it learns: `learners/agents/exploring.py`
- the default learner finds values and a policy: `learners/agents/default.py`, with `planner.py`;
  `values.py`
- where observations never recur, or actions are continuous, episodes judge:
  `learners/agents/contest/`: `search.py` leads `variation.py`, `tuning.py` and `pruning.py`, which
  work on a `sketch.py` of floats; `arena.py` races and duels; `strategy.py` plays what they ask
  for, and `problems/environments/sharing.py` spreads that over cores
- where places look alike, it draws a map, plans on it, and finds the memory that it needs:
  `learners/agents/places.py`, `surveying.py` and `controller.py`; `beliefs.py`, which also gives a
  maze its optimum
- memory is more inputs and more actions: `language/internal.py`;
  `problems/environments/remembering.py` wraps a world in it
- a run is measured and recorded: `tasks/episodic.py`, with `maze.py` and `environment.py`
"""
