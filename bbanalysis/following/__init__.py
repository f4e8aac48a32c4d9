"""Follow a block or a part that the user chooses: its frequency, and its ancestors.

A part's frequency is the numerosity of the classifiers whose condition has it anywhere. In a run of
lists, a rule counts once for each kept list that holds it.

A condition has a part in these cases:

- a comparison: one of its comparisons is the same, as two blocks are, once NOT is moved inward. So
  `X0 > 4`, or `X0 + X1`, is in: `NOT(X0 < 5 OR X1 = 1)`.
- arithmetic: some calculation in it, or the difference of a comparison's sides, expands to a sum
  with a multiple of the part's terms. So `X0 > 4`, or `X0 + X1`, is in: `(X1 + X0)*X2 > 9`, `4 - X0
  < X1`, `2*X0 + X2 + 2*X1 > 7`.

A lone product is in any product with its factors, and `--part X3` follows every use of an input. A
ternary string has a comparison for each of its bits. An analysis lists the parts that recur most.

In a part, `_` stands for any subexpression. A pattern is sought in each condition or program as it
is written, and in its canonical form. Sums and products match in any order, and may have more
operands. In programs, every part is matched in this way.

Some patterns, and what they are in:

- `X0 * _`: `X1*X0 > 4`, `(X1 + 1)*X0`, `X0^2`
- `_ + _ > 4`: `4 < X0 + X1`
- `sin(_)`, `_/X1`: `2*sin(X0 - 1)`, `pdiv(X0 + 1, X1)`
"""
