"""The canonical form of Lanzi et al. (section 2.1): simplify, DNF, normalize, sort.

Each distinct comparison is normalized once (the paper's memo M_s), and each distinct arrangement of
AND and OR is converted once. One with more than 16 terms or comparisons goes to `to_dnf` piece by
piece. The analyzer does what sympy cannot know: it moves NOT into the comparisons, which fail
either way on a missing cell, and with a domain it tightens bounds to integers and to the inputs'
ranges.

A quotient such as `X0/X1` is treated as a variable of its own, never cancelled or multiplied out,
because `x/0` is 1. So is a remainder, `abs`, `min` or `max`, once its operands are in canonical
form: `abs(X1 - X0)` becomes `abs(X0 - X1)`. These are never split into cases, so `max(X0, X1) > 5`
is one block.

`canon --json` adds `blocks` and a `key`. Equal keys always mean equal conditions. With `--domain`
and at most 2^20 combinations of the inputs that the condition reads, the key digests the truth
table, so different keys mean different conditions too; `identity` then says `meaning`.
"""

from bbanalysis.canonical.dnf import Term, implies
from bbanalysis.canonical.form import CanonicalForm, Canonicalizer, term_text
from xcsgp.language.polynomials import TooLarge

__all__ = ["CanonicalForm", "Canonicalizer", "Term", "TooLarge", "implies", "term_text"]
