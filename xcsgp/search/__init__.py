"""The one search for an ordered list of rules. An objective says what the list must be good at.

Rules are grown, revised, moved and dropped while that shortens the description, first without
arithmetic and then with it. Each step finds the best cut of every column in one sweep.

- A sum is fitted by logistic regression, on the rows that its comparison decides. Terms that do not
  pay are dropped, and the others are rounded to a digit or two. With three or more classes, a sum
  with large weights is at last refitted with more of the named columns, if that parts the rows as
  well, since it then passes further from them.
- A list of categories is one end of them, in the order of how far the present rules misjudge each.
- Columns that say nothing alone are found by trying the parity of every two to four of them, as far
  as the table's size allows. This cuts a measured column only at its median.
- A count such as `[a = 1] + [b = 1] + [c = 1] = 2` is offered if it alone saves half of the labels'
  bits, and more than any bound on that count does.
- The work grows with the root of rows times classes. It is counted in operations, so a seed gives
  the same rules however busy the machine is.

Last, each constant becomes the roundest that changes no answer, and the printed rules are applied
exactly to every row.

`=` is only for categories, for columns of at most five small whole numbers, for remainders, and
between two columns of whole numbers. Numbers are cut by rank, so a threshold is found whatever a
column's range or outliers.

Its files, by their step:

- what a comparison can read: `quantities.py`, made by `columns.py`, `sums.py` and `formulas.py`;
  `material.py` gathers them, with the user's blocks
- a list, and its length in bits: `drafts.py`, `objectives/`, `prices.py`, `judge.py`
- the search: `search.py`, with `growing.py`, `revising.py` and `ordering.py`. All get their
  comparisons from `proposals.py`.
- sums of terms: `terms/`: `stock.py` offers factors, `shortlist.py` and `stepwise.py` choose terms
  at the prices of `pricing.py`, and `reference.py` makes the last fit
- what only classes have: more starts, scorecards, counts, the front, probabilities: `classes/`
- what only numbers have: the scale, and regimes: `numbers/`
- conditions: `spelling.py`, `ladders.py`
"""
