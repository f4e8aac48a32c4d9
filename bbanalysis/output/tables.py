"""Write each run's files, and its part of the tables that are too large to hold whole.

Most tables share these columns:

- `seed`, `step`: the run, and the snapshot's number of learning problems, of episodes, or of steps
  of a fit's search
- `action`: its number; `run.json` has the names of classes and of imported actions
- `payoff`: `high` or `low`; the level itself where there are not two; `all` where an action is not
  split
- `certainty`: `proved`, `estimated` or `on the rows`

frequencies.csv:

A row per block, group and snapshot that holds it.

- `frequency`: the summed numerosity of the classifiers that hold the block, or the number of kept
  lists that do
- `classifiers`: their rows in the snapshot, counted from 0 and separated by spaces

blocks.csv:

A row per block, group and run.

- `mean_frequency`, `final_frequency`: over all snapshots, and in the last
- `slope`, `intercept`, `r2`: the regression of frequency on step; empty for one snapshot, and `r2`
  also for a flat line
- `trend`: `increasing`, `decreasing` or `constant`: the sign of the slope
- `correct`, `correct_by`, `building_block`: the verdicts; `correct_by` is `target`, `values`,
  `table` or `error`
- `status`, `first_seen`, `took_off`, `peak_step`, `peak_frequency`, `last_seen`, `displaced_by`:
  the status
- `rule`: only for lists: its number among the delivered rules
- `status_in_run`: the status by this run alone, without regard to the other runs
- `matches`, `matched_share`: the number of points that it matches (empty on a sampled domain), and
  their share
- `precision`: the share of those on which the action earns the group's payoff
- `coverage`: its share of all the points on which the action earns that payoff
- `counterexample`: a point on which it is wrong
- `coverage_certainty`: how sure `coverage` is; on a sampled domain only a coverage of 1 can be
  `proved`

recurrence.csv:

A row per block and group that is a building block in some run.

- `runs`, `seeds`, `runs_seen`: how many runs have it as a building block, which ones, and how many
  had it at all
- `established`: whether it has that status in some run of the first kind
- `first_seen`, `took_off`, `final_frequency`: medians over the first kind; `took_off` is empty
  unless it took off in more than half of them
- `matched_share`, `coverage`, `coverage_certainty`: as in `blocks.csv`
- `certainty`: how sure it is that the block is correct; empty for a list's block that is not known
  to be

parts.csv:

A row per part of the building blocks or, if no block can be judged, of those whose `status_in_run`
is established or rising.

- `part`, `kind`: a `comparison`, or the `arithmetic` in one; or a `term` of a fit's sum, or a
  factor of one
- `blocks`, `runs`: how many different blocks have it, and how many runs
- `final_frequency`: the sum over those blocks, as a mean over the runs
- `folds`: only for a fit with folds: how many of them found a comparison that parts the rows much
  as this one does, or a term like this one

lineage.csv:

A row per run and building block with a recorded birth.

- `born_at`, `made_by`: the step at which it arose, and the operator
- `from_parent`, `from_mate`: the block of each parent that is nearest to it
- `found`, `by_covering`, `by_crossover`, ...: how many times it was found, in all and by each
  operator
- `complete`: false if not every birth was looked at, so that these are bounds

coverage.csv:

A row per snapshot with an empty `action`, for all building blocks on the whole domain. Where there
is a target, each group with building blocks also has rows, for the points that earn its payoff.

- `coverage`, `missed`: the share of the points that are matched, and the number that are not; empty
  if no block can be judged
- `counterexample`: one of the missed points
- `missed_inputs`: a condition that matches exactly the missed ones; empty if it would pass 24
  terms, when `RunAnalysis.missed` still lists them

displacements.csv:

`block` fell from step `fell_from` as `by`, which contains it, rose. `sentence` says so in words.

mistakes.csv:

A row per point on which an unsolved XCS run's last population is wrong or tied: up to 1,000 a run,
or 100 on a sampled domain.

- `input`, `right_action`, `chosen_action`: the mistake
- `blamed_row`, `blamed_condition`, `blamed_action`, `blamed_prediction`: the rule most to blame;
  empty if the fault is that none matches
- `history`: a correct block for the right action, or against the chosen one, `never appeared`,
  `appeared and was lost`, or is `present but outvoted`
- `correct_block`, `last_seen`: the one that was seen last, and when

Other files:

- `kept_whole.csv`: `block`, `reason` and `first_seen` of conditions that were too large to split
- `rules/seed-000.csv`: the run's rules, if there are at most 40 or it is a fit
- `saved/`: what `bbanalysis.load` reads; its layout is private
- `containment/seed-000.graphml`: an edge from each leading block to those directly inside it; nodes
  have `block`, `action`, `payoff`, `status`, `correct`, `building_block`, `mean_frequency`
- `figures/recurring.*`: the mean curves of the blocks that are building blocks in two runs or more
  or, if none is, in one
- `figures/seed-000-action-1.*`: frequencies and regression lines of each group's building blocks
  and of its six most frequent blocks; for lists, the frequencies alone, with a dot at each
  snapshot; for a fit's sums, when each block was held
- `figures/seed-000-inputs.*`: with ten inputs or more, and two snapshots: the summed frequency of
  the building blocks that read each input
- `figures/seed-000-containment.*`: the graph, as an outline of up to eight blocks of up to eight
  groups, or four in a maze
- `figures/seed-000-fit.*`: for a function: its values, the fits of the population and of the rules,
  and their errors
- `figures/learning.*`, `figures/coverage-map.*`: learning curves; maps of up to 20 runs

For the programs of genetic programming:

A snapshot has a row for each program, in the tool's order: its text as `condition`, `action` 0,
`fitness`, `numerosity`, and its `size` as written. `data.npz` keeps up to 2,000 rows of the data,
so share such a folder only if you would share those. Births after the first generation are in
`lineage-GENERATION.npz`.

In an analysis's files a `step` is a generation, and these differ:

- `blocks.csv`: also `advantage` and `in_best`. With data, `correct_by` is `data`, and `coverage` is
  the variance that only this block explains.
- `generations.csv`: `programs`, `best_fitness`, `written_size`, `canonical_size`,
  `distinct_programs`, `distinct_meanings`, `solutions`
- `mistakes.csv`: each `term` of an unsolved run's target, with its `history`, and its times and
  frequencies
- `lineage.csv`: a program is made by `initialization`, `crossover` or `mutation`, as it has no
  parent, two or one

`plot` saves these beside its figure:

- `NAME.csv`: block, run, snapshot and group. Columns: `block` as you typed it, `seed`, `step`,
  `action`, `payoff`, `frequency`; 0 where it is absent.
- `NAME-mean.csv`: block, group and step. Columns: `runs`, `mean`, `low`, `high`.
- `NAME-trends.csv`: block and group that ever has it. Columns: `runs`, `first_seen`,
  `final_frequency`, `slope`, `intercept`.

With more than two levels of payoff, groups that have nothing are left out.
"""

import shutil
from collections.abc import Iterable
from pathlib import Path
from typing import TextIO

import pandas as pd

from bbanalysis.counting.census import Census
from bbanalysis.explaining.findings import Findings
from xcsgp.data.csv_writer import csv_cells, frame_text
from xcsgp.plain_text import one_line

FREQUENCY_HEADER = "seed,step,action,payoff,block,frequency,classifiers\n"


def write_table(table: pd.DataFrame, path: Path) -> None:
    path.write_bytes(frame_text(table).encode())


def write_frequencies(seed: int, census: Census, holders: Iterable[str], file: TextIO) -> None:
    """Write one run's part of frequencies.csv. Each line of `holders` ends its row."""
    file.write(FREQUENCY_HEADER)
    series = (csv_cells(census.series[name].tolist()) for name in ("action", "payoff", "block"))
    names = list(map(",".join, zip(*series, strict=True)))
    counts = census.counts
    columns = census.steps[counts["snapshot"]], counts["series"], counts["frequency"]
    file.writelines(
        f"{seed},{step},{names[number]},{frequency},{rows}"
        for step, number, frequency, rows in zip(
            *(c.tolist() for c in columns), holders, strict=True
        )
    )


def write_graphml(run: Findings, path: Path) -> None:
    import networkx as nx

    graph = run.containment.copy()
    for _, data in graph.nodes(data=True):
        data["block"] = one_line(data["block"])  # XML cannot hold a control character
    nx.write_graphml_xml(graph, path, named_key_ids=True)


def join_parts(parts: list[Path], path: Path) -> None:
    """Join CSV files that share a header."""
    with path.open("wb") as whole:
        for number, part in enumerate(parts):
            with part.open("rb") as file:
                if number:
                    file.readline()
                shutil.copyfileobj(file, whole)
