"""The programs of genetic programming: their text, their values, and their terms.

sympy multiplies a program out, and it is split at `+`. A block is a term without its coefficient,
so `3*X0*X1` and `(X1 + 0)*X0` are one. The block of a constant is `1`. What stands under a division
or a function is a part, which `--part` follows, as it does patterns.

- Two blocks are one if their values on 128 points are in proportion, as those of `sin(2*X0)` and
  `sin(X0)*cos(X0)` are. The points are rows of the data, or else are drawn from `--domain`, by
  default -2 to 2, wherever the target has a value.
- Constants drift. One inside a function or a divisor is rounded as far as changes the values by
  less than 2% on nine points in ten. So `sin(1.001*X0)` is `sin(X0)`.
- A product that would have over 64 terms is not multiplied out. It is one block.
- A protected division is an ordinary one in a block, so `X0*X1/X1` is `X0`, unless it is protected
  on over a fifth of the points.
- A program of over 5,000 nodes, or nested over 200 deep, is kept whole, as a block of its own.

Boolean programs become conditions, and are split at OR and judged as those are. Their coverage is
of the points where the target holds. An input that stands for a truth is 0 or 1. The range of any
other is assumed, by a recorder from its first generation, so give `domain` if you know it. A
program that is too large for a condition is left out, with a note. If the programs hold what a
condition cannot, such as a sine or an opaque function, each is one block with the values 0 and 1.

The files that programs go through:

- a tool's individuals, or a table, become a run folder: `importers/recorder.py`, `gp_tools.py` and
  `program_table.py`; all write through `program_run.py`
- text becomes a tree, with values: `programs/trees.py`, `functions.py`; `primitives.py` recognizes
  a tool's own functions
- a tree becomes terms: `programs/expansion.py`, and `spaces/term_space.py`, which takes any named
  columns
- terms become blocks, and are judged: `counting/programs.py`, `counting/generations.py`,
  `judging/programs.py`

In a `TermSpace` a set of bits stands for some of the target's terms, so coverage needs no code of
its own. Boolean programs are saved as conditions. Programs have their own reader because they are
floats, with prefix calls and unknown functions, where conditions are exact.
"""
