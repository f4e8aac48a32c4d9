"""The figures of an analysis.

matplotlib draws each figure once. The report shows the SVG file's panels, and a method such as
`trends_figure` returns the same figure, whose axes and labelled lines you may change.

- A legend names up to eight curves, or fewer if the names are long. Building blocks come first, in
  bold. Up to 40 more are grey, and the legend says how many more there are.
- Blocks are ranked by their frequency over the whole run. A snapshot counts for the steps since the
  one before.
- Blocks with the same curve have the same line, and the legend says so.
- `recurring.*` has each block in the group where it recurs most. Its mean is over all the runs, and
  a run without the block counts as 0. Where the runs' snapshots differ, each is interpolated,
  within the steps that all span.
- A long name wraps between its comparisons. If it still does not fit, `…` stands for the
  comparisons that most other blocks there have too. Long decimals are cut, and `#{30}` stands for
  thirty `#`.
- A run's trends and containment have 150 dots to the inch as PNG, and other figures 200. For print,
  take the SVG or `--pdf`.
- In PNG and PDF, a letter that no installed font has is written as its number, such as U+5E74.
"""
