"""Rules from a table: learning from it, and the model that results.

`learners/tables/` weighs a table's rows and runs that search, and `learners/agents/fitting.py` runs
it on what each action loses. `fitting/` repeats a fit on folds, and writes the report. There,
`folds.py` splits the rows, and `scope.py` says what the split speaks for. `rules/named_values.py`
is the one place that decides which values may leave with a model.

`xcsgp score` reads printed rules with `rules/written.py`, and `learners/tables/given.py` refits
them.

With a `learner`, `learners/tables/population.py` trains an XCS or a UCS instead, on the points of
`encoding.py`, and `extraction/from_rows.py` draws the list from it.
"""
