"""What the parts of a list cost, in bits.

The labels are sent rule by rule, by their likelihood under a Dirichlet prior of one row. A rule
therefore earns something by parting a risk of 35% from one of 0.5%, although both give the same
answer.

- a column, when it is first named: 1.5 times the logarithm of the unnamed columns over the named:
  10 for the first of 100
- a comparison: 1.5, and the bits that pick one of the named columns
- its constant: those that pick it from the constants that are as round, so 50 is cheaper than 47.3
- a list of categories: those that pick it from the lists of its length, and 0.5 for each category
- a term of a sum: 1 to 3, by its coefficient's digits; more for a square or a product
- other arithmetic: 2 for each node and digit
- noise: each sum, square and product, and each comparison after the eighth, pays more the noisier
  the labels are

A sum or a constant is paid for once, however many rules share it. With many classes comparisons and
terms get a discount, since their probabilities already cost more. If no list is shorter than `TRUE`
without that discount, the answer is `TRUE` alone.

Ten visits of one patient are not ten observations of what the patient's height does. A comparison
on such a column gains ten times as much by luck, so it pays ten times the price. That factor is the
*design effect*, after Kish (1965) and Moulton (1986). Each column, list and sum has its own, from
how alike both it and the labels are within a group, or between neighbours in time. A column that
changes from row to row pays nothing extra.

- In time, the labels are first freed of their one best step. So a clean change at a date is found,
  and a drift or many spells are not.
- If the rules explain why neighbours share labels, their mistakes hang together less than the
  labels do. The search is then made again at the prices that those mistakes call for, up to twice.
"""

NAMING = 1.5  # times the bits that pick a new column from those that the list does not name
RULE = 1.0
COMPARISON = 1.5  # its direction, and whether another follows
CONSTANT = 1.0  # beside the bits that pick it from the constants that are as round
EQUALITY = 2.0
MEMBER = 0.5  # for each category after IN, beside the bits that pick them
NOISE = 0.15  # for each comparison, times the root of the bits that the labels still take
FREE_BURDEN = 8  # comparisons that do not pay for that

# A sum is fitted, not picked from all the others, so it pays about half of what it takes to write.
SUM = 1.5
TERM, SQUARE, PRODUCT = 0.5, 1.0, 2.0
DIGITS = {10: 0.25, 20: 0.75, 30: 1.0, 50: 1.0, 40: 1.25, 60: 1.5, 70: 1.5, 80: 1.5, 90: 1.5}
DIGITS |= {15: 1.75, 25: 2.0, 12: 2.25, 35: 2.5}
"""By a coefficient's first two digits."""
POWER_OF_TEN = 0.25
NODE = 2.0  # of any other arithmetic
TIE = 1e-6  # at most, drawn at random to choose between cuts that are equally good

# A sum of terms: the formula that a rule ends in, or the score of a scorecard.
COEFFICIENT = 2.5
TERM_NAMING = 0.5  # of what a list pays to name a column
KNOT = 0.6  # of what a list pays for a constant or a category
LOGARITHM = 1.0
PAIRING = 2.0  # for each further factor, beside the bits that pick its column
CROSSING = 1.5  # numbers, that each further factor is as hard to read as
FORMULA_READING, SCORE_READING = 0.002, 0.0005  # for each number that is shown, and each row
POLISHED_READING = 0.002  # of the geometric mean of the bits that a scorecard saves and leaves
NEGATION = 0.5
OVERLAP = 0.4  # numbers, for each bit that the terms of a sum share
CONTRARY = 1.0  # numbers, for a term that points another way than it would alone
TANGLE = 0.5  # for each number of those two, beside its price to be read
