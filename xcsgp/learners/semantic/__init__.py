"""Semantic XCSGP: the engine, with a memory of rewards and a search that uses it.

It keeps the remembered points of each niche apart. A *rule* matches points of one niche, and of no
other niche of its action, noise apart. A *hole* is a point that no rule matches yet. A *formula* is
one tree for a whole niche, and the best one so far is the niche's *draft*.

How its population differs from that of classic trees:

- it holds the solution: Each rule is a classifier, whose last copy is not deleted. When the GA
  selects two rules, it copies them unchanged. A rule that a later reward refutes becomes an
  ordinary classifier.
- nothing needless: A rule is dropped if other rules match all its points. So is any other
  classifier that matches no hole. A solved run ends with its rules alone.
- memory: A new classifier starts with the prediction, error and experience that remembered rewards
  imply.
- lifetime estimates: Prediction and error stay plain averages, and `epsilon_0` is 0.01, so a
  classifier that is wrong once in 10,000 is not taken for accurate.
- merging by meaning: Up to 16,384 points, conditions that match the same points are one
  macroclassifier, with the shorter tree. Beyond that, only identical trees merge.
- yes/no inputs: An input in `0..1` is tested, as in `X3 = 1`, and takes no part in random
  arithmetic. If all inputs are such, covering and the GA make only conjunctions.
- size: The search may build trees of up to `max_nodes`, by default 199. The GA grows none past 31.

Random exploration takes the actions that it has not yet tried at a point first.

Rules may fill three quarters of `population_size`. A run that needs more says so. Allow about 15
microclassifiers for each rule and action: 8,000 for the 135-multiplexer.

`search_effort` sets the search's share of the work, which is counted in operations, so that a seed
always gives the same run. While holes remain, the effort grows to four times that by step 120,000,
unless all inputs are yes/no. Every tree that it finds is checked on all of memory, and is offered
to every action. Once nothing is left to find, the search looks ever more rarely for shorter trees,
unless a formula is long.

Growing rules. A rule starts at a hole, from a few parts. Each is negated if it does not hold at the
hole. The parts are the yes/no inputs, up to 15 thresholds on each other input, and the comparisons
of accurate classifiers. Parts are added, dropped and swapped until the conjunction is accurate, and
then until it is as general as it can be. It must match more points than chance would explain. With
yes/no inputs alone this is most of the search.

Searching for a formula. The search starts from the draft, a classifier, the niche's rules joined by
`OR`, or nothing. It replaces a comparison, joins a new one, adds a whole clause or cuts an operand,
while that lowers a cost of mistakes and nodes. To find a comparison, it makes small random changes
to some arithmetic, mostly keeps those that help (simulated annealing), and compares the result with
the best constant. With `functions`, half of the new comparisons start from the best of 100 short
random calls, since no chain of small edits leads to `(X0 + X1) % 3`. Beside real inputs a constant
may gain digits, and a long one costs more. Formulas start at up to 31 nodes, and may grow while the
problem stays unsolved. One that fits a whole niche replaces the niche's rules.

Fitting comparisons. A comparison can also be fitted, by logistic regression on inputs and their
products of up to four factors. The fitted weights are scaled up step by step and rounded, and the
first whole coefficients that the remembered points allow are kept, up to 2,000. So `37*X0 - 91*X1 >
1234` comes back with those very numbers. On real inputs the constant's decimals count too, so
`37*X0 + 100*X1 < 60` is preferred to `27*X0 + 73*X1 < 43.795`. Boxes, and ranges of a count of
bits, are read off directly. With `functions=mod`, so are a count's remainders, and Gaussian
elimination finds the bits of a parity. A sum of yes/no inputs is taken only where it is shorter
than the conjunctions, as on majority and carry.

Where two actions' niches seem to be the same set of points, a formula is searched for on the
memories of both. Where no remembered point lies on a boundary, the last action's condition leaves
it out, with `<` rather than `<=`. That is a guess, which the final check tests.
"""
