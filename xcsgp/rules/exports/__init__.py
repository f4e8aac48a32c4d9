"""Rules written as text, Python, SQL, LaTeX and sympy.

The LaTeX export is a `tabular` that pdflatex sets without packages. Greek letters, accents and
common signs become commands. A character that LaTeX's own fonts lack is given by its code, as
`[U+65E5]`.

For a table's formulas and for a scorecard it has a row for each term, and a scorecard ends in its
table of chances.

Python and SQL give a scorecard's class, as they do for a list. A long sum that several comparisons
read is worked out once, under a name. The chances come from `xcsgp predict`, or from `scorecard` in
the JSON: a class's chance is in proportion to `2^((score - shift)/doubling)`.

A formula, in each format:

- text: `IF condition THEN formula`.
- JSON, `table()`: its text, as `formula` in place of `action`.
- Python: is worked out exactly, but for `log` and the like, and returned as a float. Where it has
  no value: NaN.
- SQL: is returned as `DOUBLE PRECISION`, and may round at each step. Where it has no value: NULL.
- LaTeX, `to_sympy()`: stands where the answer would.

A fit's formula reads a column's usual number, which is printed under it, in place of a missing or
infinite cell, and of 0 or less in a column whose logarithm it takes. A test in brackets sees the
cell as it is. Python and SQL do the same; a sympy expression holds only the arithmetic. A formula
has no value on a missing cell without a usual number, or if it takes the logarithm of anything else
that is 0 or less, or the root of a negative number. The operand of `exp` is kept within ±700. A
product beyond the range of floats stops the Python export and PostgreSQL with an error.
"""
