"""Sums of terms. They are the formulas that rules end in, and the scores of a scorecard.

A formula and a scorecard are both sums of terms, and one search finds them. A formula's errors are
taken to be normal, but a few wild ones count for less. A scorecard's points are the logarithm of
the odds. Each round goes through three steps:

1. Shortlist a few hundred terms: the columns, bends and tests that best explain what is left, their
   products with the present terms, and each present term a little changed.
2. Add, drop and swap terms while that saves bits, as if the loss were a parabola.
3. Fit the chosen terms exactly.

- against luck: about half of what a list pays for its columns and constants, and 2.5 bits for its
  coefficient. In a formula it pays more if a few rows decide that coefficient.
- to be read: for each number that it shows, 0.002 bits a row in a formula and 0.0005 in a
  scorecard; more for a product
- to be defended: more if it overlaps the other terms, or points another way than it would alone

A bend, and a test within a product, must have 4% of the rows on each side. If no sum is shorter
than a constant at a list's full prices, the answer is the constant.

The last fit. Where many columns each matter a little, the few that stand out are too few. So a
ridge regression on all the columns is tried too. If it makes the labels likelier, the sum is fitted
again to its predictions, after Piironen and Vehtari (2017). They hold less noise than the labels,
so a term then pays only a tenth against luck. Such a term may be of an idle column, and `fit` names
the terms that seldom recur. In this fit, a number costs more to read the longer the sum is. Last,
each coefficient is rounded within about half its standard error, and the others make up for it.

A scorecard or a list? The scorecard is found first. The search for a list then goes on in ever
longer stages, while it may still catch up. The shorter description wins, but a list that is no
larger and fits as well is preferred, as is one of half the size that saves 95% as much. With more
than two classes, each class's points are improved in turn, against the others as they stand.

One formula or several? A positive, skewed label is also fitted by its logarithm, and the scale with
the smaller errors is kept. If the formula's products hold tests or bends, regimes are tried too.
The rows are split where the coefficients differ most, after Zeileis et al. (2008). The list search
then moves the rules to where each formula errs least, and the formulas are fitted again. A regime
has 8% of the rows at least.

Laws. A positive column may divide a product. A positive label is also tried as a product of powers
of its formula's columns. If whole exponents fit as well, that is written as the product, such as
`703*(weight/height^2)`. Any other `exp` is capped near the largest label, unless it holds only
logarithms and tests, or leaves under 1% of the variance without its bends and products.

Directions. A column with `--rising` or `--falling` stands in no rule's condition, and is multiplied
only by tests of other columns. Each of its terms has a coefficient of the right sign. So the
direction holds for any row.
"""
