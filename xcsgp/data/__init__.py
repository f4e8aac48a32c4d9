"""The typed table, its one reader and the one CSV writer.

A file goes through `data/` in one direction:

- bytes to rows: `text.py`, then `delimited.py` or `workbook.py`; `frames.py`, `weka.py` and
  `labelled.py` for tables with their own types
- rows to named columns: `grid.py`, with `headers.py` to find the title and the header, and
  `row_names.py`
- columns to values: `numbers.py`, `dates.py`, `words.py`. Each can *describe* a column, which gives
  its record (`column.py`), and *read* one by a record. `codes.py` finds sentinels.
- the whole table: `reader.py` describes, for `fit`; `new_rows.py` only reads
- how its rows hang together: `dependence.py` finds groups and times, and `correlation.py` measures
  them

What one cell means is decided in `cells.py` alone, which the Python export includes. Its twin in
SQL is `rules/exports/sql_cells.py`. That uses only what all three databases share, so no library
translates it; the few differences are in `databases.py` beside it.
"""
