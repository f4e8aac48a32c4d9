"""XCS itself (Butz et al. 2004, section II). It knows conditions only by their interface.

- The population is an array of 64-byte records in fixed slots. Sets of classifiers are bitsets.
- A step is `decide` and then `update`, in `engine/step.py`. `loop.py` runs many in one call.
- UCS has its own step and vote, in `supervised.py`, and shares all else.
- Problems are drawn outside the engine, 4,096 at a time, each batch from its own generator. So the
  learner is handed only points and payoffs, and pausing cannot change what it sees.
- A tree is evaluated once, at birth, on a table of points, 64 rows at a time. The table is the
  domain if that has at most 16,384 points, and otherwise the current batch. Matching is a look-up.
- The engine keeps each classifier's mean reward, and measures errors and votes by the prediction's
  `compute`. The constant prediction returns that mean. A snapshot's formulas come from calling
  `compute` on polynomials (`learners/xcsf.py`), and `extraction/formula_rules.py` cuts a
  population's fit into a few lines.
- Each birth is written to a small log, which `register.py` prints and empties whenever it is full.
- Ternary matching is an AND of one bitset per input bit.
- Intervals are matched an input at a time, 64 classifiers at once.
- The action set is copied into batches of eight classifiers, each of which is updated as a few
  vectors (`jit/vectors.py`).
- With guidance, the learner stops at fixed steps for `guidance.py` to weigh the parts
  (`conditions/parts.py`). Each representation finds its own parts and applies them; for trees that
  is `tree/pool.py` and `tree/guided.py`.
- Deletion is exact roulette, by rejection from running sums of whole-number bounds on the votes.
"""
